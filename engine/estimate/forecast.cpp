#include "engine/estimate/forecast.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "engine/estimate/stand_ins.h"

namespace rota {
namespace {

// Within it, what has just come has waited long enough to be a holder.
constexpr Duration kTimeToBecomeHolder = std::chrono::seconds(31);
// Once every application has its start, the starts of their later pods are worth no more than this.
constexpr std::size_t kStepsForLaterPods = 20'000;

LoopOptions loop_options_for(const State& state, const ForecastOptions& options) {
  LoopOptions loop;
  loop.scheduler_name = state.scheduler.scheduler_name;
  loop.history_interval = state.scheduler.history_interval;
  loop.max_unanswered_binds = std::numeric_limits<std::size_t>::max();
  loop.is_forecast = true;
  loop.reports_until = options.arrivals.empty() ? Time::min() : options.now + kAtOnce;
  return loop;
}

Loop loop_for(State state, const ForecastOptions& options, Log& log, Cluster& cluster) {
  LoopOptions loop = loop_options_for(state, options);
  return {std::move(state), std::move(loop), log, cluster};
}

}  // namespace

Forecast::Forecast(State state, ForecastOptions options)
    : options_(std::move(options)), loop_(loop_for(std::move(state), options_, *this, cluster_)) {}

void Forecast::begin() {
  for (const auto& [id, app] : state().apps) {
    if (!app.pending_by_shape.empty()) awaited_.insert(awaited_.end(), id);
  }
  for (const auto& [path, queue] : state().queues) {
    if (queue.holder) holders_.emplace(queue.holder->app, queue.holder);
  }
  cluster_.start(state(), time_);
  std::vector<Input> inputs;
  for (Object& object : stand_ins_for(state(), options_.arrivals)) inputs.emplace_back(Observed{std::move(object)});
  std::ranges::move(cluster_.take_inputs(time_), std::back_inserter(inputs));
  for (Object& object : options_.arrivals) inputs.emplace_back(Observed{std::move(object)});
  first_end_ = cluster_.next_end();
  loop_.turn(time_, std::move(inputs));
  while (take_turn(options_.now + kAtOnce)) continue;
}

void Forecast::finish() {
  const Time horizon = options_.now + kForecastHorizon;
  while (!is_answered() && take_turn(horizon)) continue;
  if (is_dry_run_ || cut_at_) return;
  const std::size_t enough = steps_ + kStepsForLaterPods;
  while (state().real_pods.pending() > 0 && steps_ < enough && take_turn(horizon)) continue;
  cut_at_.reset();
}

bool Forecast::is_answered() const { return is_dry_run_ ? starts_.arrivals.has_value() : awaited_.empty(); }

bool Forecast::take_turn(Time limit) {
  const std::optional<Time> next = earliest(cluster_.next_input(), loop_.next_turn());
  if (!next || *next > limit || cut_at_) return false;
  if (++steps_ > options_.most_steps || (options_.may_go_on && !options_.may_go_on())) {
    cut_at_ = time_;
    return false;
  }
  time_ = std::max(time_, *next);
  loop_.turn(time_, cluster_.take_inputs(time_));
  return true;
}

const Holder* Forecast::holder_in(AppId app) const {
  const auto found = holders_.find(app);
  return found == holders_.end() ? nullptr : found->second.identity();
}

void Forecast::commit(const Frame& frame) {
  steps_ += frame.events.size();
  const bool is_early = frame.time < *earliest(first_end_, options_.now + kTimeToBecomeHolder);
  Seq seq = frame.first_seq;
  for (const Event& event : frame.events) {
    if (const auto* move = std::get_if<PodMoved>(&event); move != nullptr && move->to == PodState::Allocated) {
      note_start(state().pods.at(move->pod), frame.time);
    } else if (const auto* added = std::get_if<PodAdded>(&event); added != nullptr && !added->spec.placeholder) {
      arrived_.emplace(PodId{seq}, *added);
    } else if (const auto* set = std::get_if<HolderSet>(&event); set != nullptr && set->holder && is_early) {
      holders_.try_emplace(set->holder->app, set->holder);
    }
    ++seq;
  }
}

void Forecast::note_start(const Pod& pod, Time time) {
  if (awaited_.erase(pod.app_id) > 0) starts_.apps.emplace(pod.app_id, time);
  if (!pod.spec.placeholder) starts_.pods.try_emplace(pod.id, time);
  if (!starts_.arrivals && arrived_.contains(pod.id)) starts_.arrivals = time;
}

}  // namespace rota
