#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "engine/estimate/ideal_cluster.h"
#include "engine/loop/loop.h"

namespace rota {

// Work that would start later than this has no estimate.
inline constexpr Duration kForecastHorizon = std::chrono::days(30);
// What starts within this, starts at once.
inline constexpr Duration kAtOnce = std::chrono::seconds(1);

struct ForecastOptions {
  Time now;                            // No earlier than the state's time.
  std::vector<Object> arrivals;        // Pods that come now, after the objects that they name. Nothing else ever comes.
  std::size_t most_steps = 2'000'000;  // Turns and events. Past it the forecast is cut short.
  std::function<bool()> may_go_on = {};  // If set, it is asked now and then, and may cut the forecast short too.
};

// The real loop, played forward on a state of its own against an IdealCluster. Nothing is logged, and equal states and
// options give equal results.
class Forecast : private Log {
 public:
  // When work is first allocated. An application's is that of its next pod, or of its gang.
  struct Starts {
    std::map<AppId, Time> apps;
    std::map<PodId, Time> pods;
    std::optional<Time> arrivals;
  };

  Forecast(State state, ForecastOptions options);

  // Plays what happens at once. If there are arrivals, state() then has why pods wait.
  void begin();
  // Plays on until the arrivals have started, or without any, every application that waited.
  void finish();

  const State& state() const { return loop_.state(); }
  const Starts& starts() const { return starts_; }
  // The real pods that arrived, as they were taken in.
  const std::map<PodId, PodAdded>& arrived() const { return arrived_; }
  // Null unless it was a holder at the outset, or only had to wait its first seconds to become one.
  const Holder* holder_in(AppId app) const;
  // When the first pod ends that had not ended yet. Until then a later `now` would foresee the same.
  std::optional<Time> first_end() const { return first_end_; }
  // How far it got, if it was cut short.
  std::optional<Time> cut_at() const { return cut_at_; }

 private:
  void commit(const Frame& frame) override;
  void note_start(const Pod& pod, Time time);
  bool is_answered() const;
  // False if there is none up to and including `limit`, or the forecast is cut short.
  bool take_turn(Time limit);

  ForecastOptions options_;
  bool is_dry_run_ = !options_.arrivals.empty();
  IdealCluster cluster_;
  Loop loop_;
  Time time_ = options_.now;
  std::size_t steps_ = 0;
  std::set<AppId> awaited_;
  Starts starts_;
  std::map<PodId, PodAdded> arrived_;
  std::map<AppId, Shared<Holder>> holders_;
  std::optional<Time> first_end_;
  std::optional<Time> cut_at_;
};

}  // namespace rota
