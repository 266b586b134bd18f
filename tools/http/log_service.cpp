#include "tools/http/log_service.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "tools/http/health.h"
#include "tools/http/lookups.h"
#include "tools/http/metrics.h"
#include "tools/http/reader_pool.h"
#include "tools/http/report_reply.h"

namespace rota {
namespace {

using namespace std::chrono_literals;

constexpr Duration kPumpInterval = 20ms;
// The first round comes this long after the start too, so counting events does not slow a restart down.
constexpr Duration kChoreInterval = 20s;

}  // namespace

LogService::LogService(const ApiOptions& options, EventFeed& feed, const Observations& observations, LogSource source)
    : options_(options),
      feed_(feed),
      observations_(observations),
      source_(std::move(source)),
      housekeeper_([this](const std::stop_token& stop) { keep_house(stop); }) {}

LogService::~LogService() {
  housekeeper_.request_stop();
  housekeeper_.join();
}

void LogService::look(const Call& call, const std::function<void(const Scene&)>& at_scene) {
  if (const std::optional<Point> point = call.point(options_.now())) return look_at(call, *point, at_scene);
  source_.look([&](const State& state) {
    at_scene({state, std::max(state.time, options_.now()), id_, started_, true, call.scope()});
  });
}

void LogService::look_at(const Call& call, const Point& point, const std::function<void(const Scene&)>& at_scene) {
  const Time* const time = std::get_if<Time>(&point);
  const Time asked = time != nullptr ? std::min(*time, options_.now()) : Time();
  past_.look(source_, point, [&](const State& state) {
    at_scene({state, std::max(state.time, asked), id_, started_, false, call.scope()});
  });
}

void LogService::show(const Call& call, StateRoute route) {
  require_partition(call);
  HttpResponse response;
  // Compressing and sending wait until the state is free again.
  look(call, [&](const Scene& scene) { response = route(call, scene); });
  call.reply(std::move(response));
}

void LogService::report(const Call& call, const ReportType& type) {
  send(call, type, prepare_report(type.name, call.query(), options_.now()));
}

void LogService::send(const Call& call, const ReportType& type, const Report& report) {
  const auto reply = [&](const LogReader& log) {
    reply_with_report(call, type.kind, report, log, estimator_, source_.stop);
  };
  type.may_lack_history ? source_.read_what_is_at_hand(reply) : source_.read(reply);
}

EventSettings LogService::fill_feed() {
  const EventSettings settings = source_.look([](const State& state) { return event_settings_of(*state.config); });
  if (!settings.enabled) throw HttpError(500, "Event tracking is disabled");
  feed_.fill(source_);
  return settings;
}

void LogService::event_batch(const Call& call) {
  const std::uint64_t start = call.number("start").value_or(0);
  const std::uint64_t count = call.number("count").value_or(UINT64_MAX);
  if (count == 0) throw HttpError(400, "0 is not a valid value for \"count\"");
  const std::optional<Point> point = call.point(options_.now());
  const Seq until = point ? source_.reader().resolve(*point) : UINT64_MAX;
  const EventSettings settings = fill_feed();
  call.reply(json_response(feed_.batch_json(id_, start, std::min(count, settings.batch_size), until)));
}

void LogService::event_stream(const Call& call) {
  const std::uint64_t count = call.number("count").value_or(0);
  if (call.query().contains("at")) throw HttpError(400, "The stream starts now and takes no \"at\"");
  streams_.open(call, id_, count, fill_feed());
  const std::lock_guard lock(alarm_mutex_);
  has_new_stream_ = true;
  alarm_.notify_one();
}

void LogService::add_metrics(const Call& call, MetricSet& metrics) {
  if (source_.own && !call.query().contains("at")) add_log_metrics(metrics, source_.own->writer, source_.own->follower);
  look(call, [&](const Scene& scene) {
    add_yunikorn_metrics(metrics, scene.state);
    add_state_metrics(metrics, scene);
    if (scene.is_live) add_observed_metrics(metrics, observations_, scene.now);
  });
}

std::vector<HealthFact> LogService::check_health(const Call& call) {
  std::vector<HealthFact> facts;
  std::string log_fault;
  // A point that the log does not hold is the caller's fault, not the daemon's.
  if (const std::optional<Point> point = call.point(options_.now())) source_.reader().resolve(*point);
  try {
    look(call, [&](const Scene& scene) { facts = check_state(scene, observations_.last_bind_by_other()); });
  } catch (const std::exception& error) {
    log_fault = error.what();
  }
  facts.push_back(log_fact(log_fault));
  return facts;
}

void LogService::keep_house(const std::stop_token& stop) {
  become_reader_thread();
  auto chores_due = std::chrono::steady_clock::now() + kChoreInterval;
  while (!stop.stop_requested()) {
    const Duration pause = streams_.pump() > 0 ? kPumpInterval : kChoreInterval;
    std::unique_lock lock(alarm_mutex_);
    alarm_.wait_for(lock, stop, pause, [this] { return std::exchange(has_new_stream_, false); });
    lock.unlock();
    if (std::chrono::steady_clock::now() < chores_due && !stop.stop_requested()) continue;
    chores_due = std::chrono::steady_clock::now() + kChoreInterval;
    past_.forget_if_idle();
    if (!source_.own) continue;
    try {
      if (!stop.stop_requested()) feed_.count(source_);
      feed_.save_marks(id_);
    } catch (const std::exception& error) {
      if (!source_.stop.stop_requested()) spdlog::warn("The event records cannot be numbered: {}", error.what());
    }
  }
}

}  // namespace rota
