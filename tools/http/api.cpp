#include "tools/http/api.h"

#include <algorithm>
#include <functional>
#include <shared_mutex>

#include "engine/objects/text.h"
#include "replay/audit/reports.h"
#include "tools/http/config_view.h"
#include "tools/http/health.h"
#include "tools/http/log_service.h"
#include "tools/http/metrics.h"
#include "tools/http/open_routes.h"
#include "tools/http/reader_pool.h"

namespace rota {
namespace {

ApiOptions with_defaults(ApiOptions options) {
  if (!options.now) options.now = wall_clock;
  if (!options.health) options.health = [] { return std::vector<HealthFact>(); };
  return options;
}

LogService& require(LogService* log) {
  if (log == nullptr) throw HttpError(503, "The log is not open: Rota is starting, stopping or on standby");
  return *log;
}

}  // namespace

class Api::Parts : public EventListener {
 public:
  explicit Parts(ApiOptions options) : options_(with_defaults(std::move(options))) {}
  ~Parts() override { detach(); }

  void before_event(const State& state, Seq seq, const Event& event) override {
    feed_.before_event(state, seq, event);
    observations_.before_event(state, seq, event);
  }
  void after_frame(const State& state) override { feed_.after_frame(state); }

  void attach(const LogWriter& writer, const Follower& follower, const Replica* replica) {
    const std::unique_lock lock(log_mutex_);
    log_.emplace(options_, feed_, observations_, LogSource{writer, follower, replica, detaching_.get_token()});
  }

  void detach() {
    detaching_.request_stop();
    const std::unique_lock lock(log_mutex_);
    log_.reset();
  }

  // On the server's thread, so it takes no lock that is ever held for long.
  void receive(const std::shared_ptr<Call>& call) {
    if (std::optional<HttpResponse> response = answer_open_route(*call, options_.is_ready)) {
      return call->reply(std::move(*response));
    }
    if (!options_.authorize) return dispatch(call);
    const std::string_view credentials = call->request().header("authorization");
    constexpr std::string_view kScheme = "bearer ";
    if (lower_case(credentials.substr(0, kScheme.size())) != kScheme) {
      return call->reply(error_response(401, "A bearer token is needed"));
    }
    enqueue(gate_, call, [this, call, token = credentials.substr(kScheme.size())] { admit(call, token); });
  }

 private:
  struct Route {
    std::string_view method;
    ReaderPool* pool = nullptr;
    std::function<void(const Call&, LogService*)> answer;  // The log may not be open.
  };

  void admit(const std::shared_ptr<Call>& call, std::string_view token) {
    switch (options_.authorize(token, call->request().method, call->request().path())) {
      case Access::Granted:
        return dispatch(call);
      case Access::Unauthenticated:
        throw HttpError(401, "The token is not valid");
      case Access::Forbidden:
        throw HttpError(403, "The token's user may not read this");
      case Access::Unavailable:
        throw HttpError(503, "The token cannot be checked now");
    }
  }

  void dispatch(const std::shared_ptr<Call>& call) {
    std::optional<Route> route = find_route(*call);
    if (!route) return call->reply(text_response(404, "404 page not found\n"));
    if (route->method != call->request().method) return call->reply(wrong_method(route->method));
    enqueue(*route->pool, call, [this, call, answer = std::move(route->answer)] {
      if (detaching_.stop_requested()) return answer(*call, nullptr);
      const std::shared_lock lock(log_mutex_);
      answer(*call, log_ ? &*log_ : nullptr);
    });
  }

  static void enqueue(ReaderPool& pool, const std::shared_ptr<Call>& call, std::function<void()> work) {
    const bool has_place = pool.offer([call, step = std::move(work)] {
      try {
        if (call->exchange()->is_open()) step();
      } catch (const std::exception&) {
        call->fail();
      }
    });
    if (!has_place) call->reply(error_response(429, "Too many requests of this kind are waiting"));
  }

  ReaderPool& pool_for(ReportKind kind) {
    if (kind == ReportKind::Rows) return exports_;
    return kind == ReportKind::Check ? checks_ : reports_;
  }

  std::optional<Route> find_route(Call& call) {
    ReaderPool* const viewing = call.query().contains("at") ? &replays_ : &views_;
    if (const StateRoute route = find_state_route(call)) {
      return Route{"GET", viewing, [route](const Call& each, LogService* log) { require(log).show(each, route); }};
    }
    for (const ReportType& type : report_types()) {
      if (!call.matches("/rota/v1/" + type.route)) continue;
      return Route{"GET", &pool_for(type.kind),
                   [&type](const Call& each, LogService* log) { require(log).report(each, type); }};
    }
    const auto of_log = [](auto method) {
      return [method](const Call& each, LogService* log) { std::invoke(method, require(log), each); };
    };
    if (call.matches("/rota/v1/info")) return Route{"GET", &views_, of_log(&LogService::info)};
    if (call.matches("/rota/v1/apps/:instance/timeline")) return Route{"GET", &replays_, of_log(&LogService::timeline)};
    if (call.matches("/ws/v1/events/batch")) return Route{"GET", &events_, of_log(&LogService::event_batch)};
    if (call.matches("/ws/v1/events/stream")) return Route{"GET", &events_, of_log(&LogService::event_stream)};
    ReaderPool* const monitoring = viewing == &views_ ? &monitors_ : viewing;
    if (call.matches("/metrics") || call.matches("/ws/v1/metrics")) {
      return Route{"GET", monitoring, std::bind_front(&Parts::metrics, this)};
    }
    if (call.matches("/ws/v1/scheduler/healthcheck"))
      return Route{"GET", monitoring, std::bind_front(&Parts::health, this)};
    if (call.matches("/ws/v1/validate-conf")) {
      return Route{"POST", &reports_, [](const Call& each, LogService*) {
                     each.reply(json_response(config_verdict_json(each.request().body)));
                   }};
    }
    return std::nullopt;
  }

  void metrics(const Call& call, LogService* log) const {
    const bool is_live = !call.query().contains("at");
    MetricSet metrics;
    if (is_live) add_daemon_metrics(metrics, options_);
    if (log != nullptr || !is_live) require(log).add_metrics(call, metrics);
    call.reply({.content_type = "text/plain; version=0.0.4; charset=utf-8", .body = metrics.take_text()});
  }

  void health(const Call& call, LogService* log) const {
    std::vector<HealthFact> facts = log != nullptr ? log->check_health(call) : std::vector{log_fact("it is not open")};
    if (!call.query().contains("at")) std::ranges::move(options_.health(), std::back_inserter(facts));
    call.reply(json_response(health_json(facts)));
  }

  ApiOptions options_;
  EventFeed feed_{options_.data / "event-ids"};
  Observations observations_;
  std::stop_source detaching_;
  std::shared_mutex log_mutex_;
  std::optional<LogService> log_;
  // Each kind of work has its own threads and line, so that none holds up another.
  ReaderPool views_{2, 256};
  ReaderPool monitors_{1, 32};
  ReaderPool replays_{2, 16};
  ReaderPool events_{1, 128};
  ReaderPool reports_{3, 8};
  ReaderPool exports_{3, 8};  // The only threads that wait for a client.
  ReaderPool checks_{1, 4};   // One, since it opens the log a second time.
  ReaderPool gate_{options_.authorize ? 4U : 0U, 256};
};

Api::Api(ApiOptions options) : parts_(std::make_unique<Parts>(std::move(options))) {}

Api::~Api() = default;

HttpHandler Api::handler() {
  return [parts = parts_.get()](HttpRequest request, std::shared_ptr<HttpExchange> exchange) {
    parts->receive(std::make_shared<Call>(std::move(request), std::move(exchange)));
  };
}

EventListener* Api::listener() { return parts_.get(); }

void Api::attach(LogWriter& writer, Follower& follower, const Replica* replica) {
  parts_->attach(writer, follower, replica);
}

void Api::detach() { parts_->detach(); }

}  // namespace rota
