#pragma once

#include <condition_variable>
#include <stop_token>
#include <thread>

#include "replay/estimate/estimator.h"
#include "replay/reports/reports.h"
#include "tools/http/api.h"
#include "tools/http/event_streams.h"
#include "tools/http/metric_set.h"
#include "tools/http/observations.h"
#include "tools/http/past_states.h"
#include "tools/http/state_routes.h"

namespace rota {

// The part of the API that exists while a log is open. Any thread may use it, and all that it is given must outlive
// it. Its methods throw what Call::fail() knows how to answer.
class LogService {
 public:
  // Long work ends early once the source's `stop` is requested.
  LogService(const ApiOptions& options, EventFeed& feed, const Observations& observations, LogSource source);
  ~LogService();

  const LogSource& source() const { return source_; }
  // At the point of `?at=`, or else at the present. `at_scene` holds a lock, and must not look again.
  void look(const Call& call, const std::function<void(const Scene&)>& at_scene);
  void look_at(const Call& call, const Point& point, const std::function<void(const Scene&)>& at_scene);

  void show(const Call& call, StateRoute route);
  void report(const Call& call, const ReportType& type);
  // One of that type, which is prepared already.
  void send(const Call& call, const ReportType& type, const Report& report);
  void event_batch(const Call& call);
  void event_stream(const Call& call);

  void add_metrics(const Call& call, MetricSet& metrics);
  std::vector<HealthFact> check_health(const Call& call);

 private:
  EventSettings fill_feed();
  void keep_house(const std::stop_token& stop);

  const ApiOptions& options_;
  EventFeed& feed_;
  const Observations& observations_;
  LogSource source_;
  std::string id_ = source_.reader().info().id;
  Time started_ = options_.now();
  PastStates past_;
  Estimator estimator_{source_.stop};
  EventStreams streams_{feed_};
  std::mutex alarm_mutex_;
  std::condition_variable_any alarm_;  // Tells the housekeeper of a new stream.
  bool has_new_stream_ = false;
  std::jthread housekeeper_;
};

}  // namespace rota
