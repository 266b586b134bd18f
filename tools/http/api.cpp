#include "tools/http/api.h"

#include <algorithm>
#include <functional>
#include <shared_mutex>

#include "tools/http/log_service.h"
#include "tools/http/open_routes.h"
#include "tools/http/other_sites.h"
#include "tools/http/reader_pool.h"
#include "tools/http/routes.h"

namespace rota {
namespace {

ApiOptions with_defaults(ApiOptions options) {
  if (!options.now) options.now = wall_clock;
  if (!options.health) options.health = [] { return std::vector<HealthFact>(); };
  return options;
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

  void attach(LogSource source) {
    source.stop = detaching_.get_token();
    const std::unique_lock lock(log_mutex_);
    log_.emplace(options_, feed_, observations_, std::move(source));
  }

  void detach() {
    detaching_.request_stop();
    const std::unique_lock lock(log_mutex_);
    log_.reset();
  }

  std::vector<RouteInfo> routes() const { return {routes_.begin(), routes_.end()}; }

  // On the server's thread, so it takes no lock that is ever held for long.
  void receive(const std::shared_ptr<Call>& call) {
    const Route* const route = find_route(*call);
    const Purpose purpose = route != nullptr ? route->purpose : Purpose::Read;
    if (purpose == Purpose::Command) {
      call->forbid_cors();
      refuse_other_sites(call->request(), options_.authorize != nullptr);
    }
    if (route == nullptr || call->request().method == "OPTIONS") {
      if (std::optional<HttpResponse> response = answer_open_route(*call, options_)) {
        return call->reply(std::move(*response));
      }
    }
    if (!options_.authorize) return dispatch(call, route, Rights::of_anonymous());
    bearer_token(call->request());  // A request without one takes no place in the line.
    enqueue(gate_, call, [this, call, route, purpose] {
      dispatch(call, route, review_rights(options_.authorize, call->request(), purpose));
    });
  }

 private:
  // The routes of one path are neighbours. If none has the method, it is the first.
  const Route* find_route(Call& call) const {
    const auto first = std::ranges::find_if(routes_, [&](const Route& route) { return call.matches(route.pattern); });
    for (auto each = first; each != routes_.end() && each->pattern == first->pattern; ++each) {
      if (each->method == call.request().method) return &*each;
    }
    return first == routes_.end() ? nullptr : &*first;
  }

  std::string methods_of(const std::string& pattern) const {
    std::string methods;
    for (const Route& route : routes_) {
      if (route.pattern == pattern) methods.append(methods.empty() ? "" : ", ").append(route.method);
    }
    return methods;
  }

  void dispatch(const std::shared_ptr<Call>& call, const Route* route, Rights rights) {
    if (route == nullptr) return call->reply(text_response(404, "404 page not found\n"));
    if (!rights.reads_everything && !route->is_open_to_members) {
      throw HttpError(403, "This route cannot be kept to a member's scope: it takes the right to get its path");
    }
    if (route->method != call->request().method) return call->reply(wrong_method(methods_of(route->pattern)));
    call->admit(std::move(rights), options_.commands != nullptr);
    with_log(route->work, call, [this, call, route](LogService* log) {
      const bool shows_scope = route->purpose == Purpose::Read || route->purpose == Purpose::Identify;
      if (shows_scope && call->rights().is_member) find_subtrees(*call, log);
      route->answer(*call, log);
    });
  }

  // Only a daemon that is ready is sure to have today's configuration.
  void find_subtrees(Call& call, LogService* log) const {
    if (log != nullptr && options_.is_ready()) {
      log->source().look([&](const State& today) { call.widen_by(*today.config); });
    } else if (!call.rights().reads_everything) {
      throw HttpError(503, "A member's scope is not known: Rota is starting, stopping or on standby");
    }
  }

  void with_log(Work kind, const std::shared_ptr<Call>& call, LogWork work) {
    enqueue(pool_for(kind, *call), call, [this, work = std::move(work)] {
      if (detaching_.stop_requested()) return work(nullptr);
      const std::shared_lock lock(log_mutex_);
      work(log_ ? &*log_ : nullptr);
    });
  }

  ReaderPool& pool_for(Work work, const Call& call) {
    const bool is_past = call.query().contains("at");
    switch (work) {
      case Work::View:
        return is_past || !call.text("search").empty() ? replays_ : views_;
      case Work::Monitoring:
        return is_past ? replays_ : monitors_;
      case Work::Replay:
        return replays_;
      case Work::Events:
        return events_;
      case Work::Report:
        return reports_;
      case Work::Estimate:
        return estimates_;
      case Work::Manifest:
        return manifests_;
      case Work::Export:
        return exports_;
      case Work::Check:
        return checks_;
      case Work::Command:
        break;
    }
    return commands_;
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

  ApiOptions options_;
  EventFeed feed_{options_.data.empty() ? "" : options_.data / "event-ids"};
  Observations observations_;
  std::vector<Route> routes_ = all_routes(options_, std::bind_front(&Parts::with_log, this, Work::View));
  std::stop_source detaching_;
  std::shared_mutex log_mutex_;
  std::optional<LogService> log_;
  ReaderPool views_{2, 256, clock_of_this_thread()};
  ReaderPool monitors_{1, 32};
  ReaderPool replays_{2, 16};
  ReaderPool events_{1, 128};
  ReaderPool reports_{3, 32};
  ReaderPool estimates_{2, 64};
  ReaderPool manifests_{1, 16};  // One, since each dry run is a forecast of its own.
  ReaderPool exports_{3, 8};     // The only threads that wait for a client.
  ReaderPool checks_{1, 4};      // One, since it opens the log a second time.
  ReaderPool commands_{1, 256};
  ReaderPool gate_{options_.authorize ? 4U : 0U, 256};
};

Api::Api(ApiOptions options) : parts_(std::make_unique<Parts>(std::move(options))) {}

Api::~Api() = default;

HttpHandler Api::handler() {
  return [parts = parts_.get()](HttpRequest request, std::shared_ptr<HttpExchange> exchange) {
    const auto call = std::make_shared<Call>(std::move(request), std::move(exchange));
    try {
      parts->receive(call);
    } catch (const HttpError&) {
      call->fail();
    }
  };
}

std::vector<RouteInfo> Api::routes() const { return parts_->routes(); }

EventListener* Api::listener() { return parts_.get(); }

void Api::attach(LogWriter& writer, Follower& follower, const Replica* replica) {
  parts_->attach({.own = OwnLog{writer, follower, replica}});
}

void Api::attach(const ViewedLog& log) { parts_->attach({.viewed = &log}); }

void Api::detach() { parts_->detach(); }

}  // namespace rota
