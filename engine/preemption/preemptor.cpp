#include "engine/preemption/preemptor.h"

#include <algorithm>
#include <utility>

#include "engine/preemption/device_demands.h"

namespace rota {
namespace {

// A survey that finds nothing can cost a pass over every pod, so changes start one at most this often.
constexpr Duration kSurveyPause = std::chrono::seconds(1);
// After searches that took long and found nothing, the pause is about ten times as long as they were.
constexpr std::size_t kStepsPerMillisecondOfSurveyPause = 200;
constexpr Duration kLongestSurveyPause = std::chrono::seconds(15);
// After a survey of so many, the delays that end within a millisecond for each are dealt with together.
constexpr std::size_t kAsksOfLongSurvey = 100;
// In steps of a search.
constexpr std::size_t kEffortPerPod = 50;
constexpr std::array kRulesForWaitingPods{PreemptionRule::Guarantee, PreemptionRule::WithinQueue};

// Without a lower priority there is only the room that is being freed, which is not worth reading a long line for.
bool could_preempt_within(const Branch& leaf, VictimIndex& index) {
  if (!leaf.queue->policy().preempts_within_queue) return false;
  if (leaf.lanes.size() < kAsksOfLongSurvey) return true;
  index.refresh();
  const VictimIndex::Leaf* victims = index.find(*leaf.queue);
  return victims != nullptr && victims->priorities.lowest() < leaf.priorities.highest();
}

bool could_reclaim(const Branch& leaf, const SettledUsage& settled) {
  for (const Queue* queue = leaf.queue; queue != nullptr; queue = queue->parent) {
    if (!queue->quota().guaranteed.empty())
      return !is_past_a_guarantee(*leaf.queue, leaf.least_request, settled.paper());
  }
  return false;
}

bool may_ask(const Lane& lane) {
  if (lane.treatment == Treatment::Suspended) return false;
  if (lane.status == Lane::Status::Open || (lane.sieve != nullptr && lane.sieve->is_sweeping)) return false;
  const Pod& head = lane.head();
  const bool waits = lane.hold == Hold::None || lane.hold == Hold::Holder || lane.hold == Hold::Gang;
  return waits && head.needs().may_preempt && head.needs().unsupported.empty() &&
         head.needs().devices->problem.empty() && head.spec.required_node.empty() &&
         head.reservation != ReservationKind::Preemption;
}

// Inside a queue an application's own pods are out of its reach, so what holds for it may not for the next.
bool has_pods_below(const Pod& asker) {
  return std::ranges::any_of(asker.app->pods, [&asker](const auto& own) {
    return can_be_preempted(*own.second) && own.second->priority() < asker.priority();
  });
}

}  // namespace

Preemptor::Preemptor(const Decisions& decisions, Line& line, const Wakeups& wakeups, Passing& passing)
    : decisions_(decisions), line_(line), retries_(wakeups, {Change::RetryDue}), passing_(passing) {
  for (const auto& [id, pod] : decisions.state.pods) note_start(pod);
}

void Preemptor::note_start(const Pod& pod) {
  if (pod.node != nullptr && is_slow_to_stop(pod)) last_slow_start_ = std::max(last_slow_start_, pod.allocated);
}

void Preemptor::pod_changed(const Pod& pod, const PodBefore& before) {
  index_.pod_changed(pod, before);
  const bool only_starts = before.state != pod.state && before.node == pod.node &&
                           (pod.state == PodState::Bound || pod.state == PodState::Running);
  if (only_starts) return;
  ++changes_;
  clearance_.pod_changed(pod, before);
  daemons_.pod_changed(pod, before);
  if (pod.is_foreign() || (before.node == nullptr && pod.node == nullptr)) return;

  const bool placed = before.node == nullptr;
  if (placed) note_start(pod);
  if (placed && (pod.cause == Cause::Scheduled || pod.cause == Cause::TookPlaceholder))
    evictor_.note_allocation(pod.id);
  // Scheduling keeps within the limits, and a victim's going has been reckoned with.
  const bool foreseen = placed ? pod.cause == Cause::Scheduled : before.state == PodState::Terminating;
  if (!foreseen) quota_.reconsider(*(placed ? pod.app : before.app)->queue);
  if (foreseen && placed) quota_.note_allocation(*pod.app->queue);
}

void Preemptor::group_changed(const PodGroup& group) {
  ++changes_;
  index_.group_changed(group.id);
}

void Preemptor::pod_forgetting(const Pod& pod) {
  if (pod.group != nullptr) group_changed(*pod.group);
}

void Preemptor::node_changed(const Node& node) {
  ++changes_;
  clearance_.node_changed(node);
  daemons_.node_changed(node.name());
}

void Preemptor::queue_changed(const Queue& queue) {
  ++changes_;
  quota_.reconsider(queue);
}

void Preemptor::config_changed() {
  ++changes_;
  not_before_ = {};
  index_.clear();
  daemons_.everything_changed();
  quota_.reconsider_all();
}

void Preemptor::catalog_changed(Kind kind, std::string_view key) {
  ++changes_;
  index_.catalog_changed(kind, key);
  if (kind == Kind::Pod) daemons_.node_changed(key);
}

std::optional<Time> Preemptor::next_due() const {
  if (daemons_.has_due()) return decisions_.journal.now();
  return earliest(earliest(quota_.next_due(), clearance_.next_due()), next_survey());
}

std::optional<Time> Preemptor::next_survey() const {
  if (line_.is_empty()) return std::nullopt;
  if (surveying_) return decisions_.journal.now();
  const std::optional<Time> wake = wake_ ? std::optional(std::max(*wake_, next_wake_)) : std::nullopt;
  return changes_ != surveyed_ || retries_.is_awake() ? earliest(not_before_, wake) : wake;
}

void Preemptor::begin_turn() {
  evictor_.begin_turn();
  effort_ = 0;
  clearance_.mark_overdue();
}

bool Preemptor::has_time() const { return effort_ < kPreemptionStepsPerTurn; }

void Preemptor::run() {
  if (!has_time()) return;
  quota_.run([this](const Victim& victim) {
    carry_out(index_.with_extras({&victim}), PreemptionRule::Quota, nullptr);
    return has_time();
  });
  serve_daemons();
  if (line_.is_empty()) {
    surveying_ = false;
    surveyed_lanes_.clear();
  }
  if (const std::optional<Time> due = next_survey(); due && *due <= decisions_.journal.now()) survey();
}

void Preemptor::survey() {
  if (!std::exchange(surveying_, true)) {
    surveyed_ = changes_;
    effort_in_vain_ = 0;
    retries_.sleep();
    wake_.reset();
    daemons_.wake();
    serve_daemons();
  }
  if (!has_time()) return;
  for (Askers& askers : find_askers()) {
    const bool finished = has_time() && preempt_for(split_off_the_delayed(askers)) && preempt_for(askers) &&
                          preempt_for(youngest_if_it_differs(askers));
    wake_ = earliest(wake_, index_.take_next_ripe());
    if (!finished) return;
    surveyed_lanes_.insert(askers.lane);
  }
  surveying_ = false;
  surveyed_lanes_.clear();
  const Duration pause(effort_in_vain_ / kStepsPerMillisecondOfSurveyPause);
  not_before_ = decisions_.journal.now() + std::clamp(pause, kSurveyPause, kLongestSurveyPause);
}

std::vector<Preemptor::Askers> Preemptor::find_askers() {
  // Open lanes are about to be tried in the ordinary way.
  if (line_.first_open() != nullptr) ++changes_;
  if (!decisions_.state.config->partition.preemption) return {};
  std::vector<std::pair<const Lane*, Askers>> found;
  std::size_t asks = 0;
  for (const auto& [path, leaf] : line_.leaves()) {
    if (!could_reclaim(*leaf, decisions_.settled) && !could_preempt_within(*leaf, index_)) continue;
    for (const auto& [serial, lane] : leaf->lanes) {
      asks += lane->asks.size();
      if (surveyed_lanes_.contains(serial)) continue;
      if (Askers askers = askers_in(*lane); !askers.pods.empty()) found.emplace_back(lane, std::move(askers));
    }
  }
  const Duration pause = asks < kAsksOfLongSurvey ? Duration::zero() : std::min(Duration(asks), kSurveyPause);
  next_wake_ = decisions_.journal.now() + pause;
  std::ranges::sort(found,
                    [](const auto& left, const auto& right) { return Line::precedes(*left.first, *right.first); });
  std::vector<Askers> all;
  all.reserve(found.size());
  for (auto& [lane, askers] : found) all.push_back(std::move(askers));
  return all;
}

// Those whose delay is over. It notes when the next one's is.
Preemptor::Askers Preemptor::askers_in(const Lane& lane) {
  const Time now = decisions_.journal.now();
  const Pod& head = lane.head();
  const Duration delay = lane.leaf->queue->policy().preemption_delay;
  const Time head_is_ripe = head.taken_in + delay;
  if (lane.asks.size() == 1 && head_is_ripe > now && wake_ && *wake_ <= head_is_ripe) return {};
  const std::optional<Group> first = may_ask(lane) ? Group::of(head) : std::nullopt;
  if (!first || !std::ranges::all_of(first->members(), [](const Pod* pod) { return pod->needs().may_preempt; }))
    return {};
  std::vector<DeviceDemand> demands = find_device_demands(decisions_, *first);
  if (demands.empty()) demands.push_back({first->request()});
  const auto has_right = [&](PreemptionRule rule) {
    return std::ranges::any_of(demands, [&](const DeviceDemand& demand) {
      const std::optional<PreemptionRight> right =
          PreemptionRight::make(rule, first->first(), demand.request, decisions_.settled, index_);
      return right && right->has_any_target();
    });
  };
  if (std::ranges::none_of(kRulesForWaitingPods, has_right)) return {};
  Askers askers{lane.serial, lane.hold == Hold::Gang};
  for (const auto& [rank, ask] : lane.asks) {
    for (const auto& [id, pod] : ask->pods) {
      if (const Time ripe = pod->taken_in + delay; ripe > now) {
        wake_ = earliest(wake_, ripe);
        break;
      }
      askers.pods.push_back(pod);
    }
  }
  if (askers.gang && askers.pods.size() != first->members().size()) askers.pods.clear();
  return askers;
}

Preemptor::Askers Preemptor::split_off_the_delayed(Askers& askers) {
  Askers delayed{.lane = askers.lane, .gang = askers.gang, .spare_the_slow = true};
  std::vector<const Pod*> others;
  for (const Pod* pod : askers.pods) {
    const std::optional<Time> until = clearance_.has_slow_victim_until(*pod);
    wake_ = earliest(wake_, until);
    (until ? delayed.pods : others).push_back(pod);
  }
  if (askers.gang && !delayed.pods.empty()) {
    delayed.pods = std::exchange(askers.pods, {});
  } else {
    askers.pods = std::move(others);
  }
  return delayed;
}

Preemptor::Askers Preemptor::youngest_if_it_differs(const Askers& askers) const {
  Askers youngest{.lane = askers.lane};
  const auto spares_a_latecomer = [this](const Pod* pod) { return last_slow_start_ >= pod->taken_in + kLeeway; };
  if (askers.gang || std::ranges::none_of(askers.pods, spares_a_latecomer)) return youngest;
  for (const Pod* pod : askers.pods) {
    if (!pod->sets_room_aside() && (youngest.pods.empty() || pod->id > youngest.pods.front()->id))
      youngest.pods = {pod};
  }
  return youngest;
}

bool Preemptor::preempt_for(const Askers& askers) {
  auto next = askers.pods.begin();
  const auto end = askers.pods.end();
  for (const PreemptionRule rule : kRulesForWaitingPods) {
    const auto is_special = [rule](const Pod* pod) {
      return rule == PreemptionRule::WithinQueue && has_pods_below(*pod);
    };
    while (next != end) {
      const App* app = (*next)->app;
      const bool alone = is_special(*next);
      const auto last = alone ? std::find_if(next, end, [app](const Pod* pod) { return pod->app != app; }) : end;
      PlanChoice choice(decisions_, clearance_, index_, rule, askers.spare_the_slow);
      const auto wins_room = [&](const Pod& asker) {
        // An earlier asker may have taken its group's members.
        const std::optional<Group> group = Group::of(asker);
        return !group || preempt_for(*group, choice);
      };
      while (next != last && wins_room(**next)) {
        next = askers.gang ? end : next + 1;
        // Those that have preempted leave the lane, so the next turn gets further.
        if (next != end && !has_time()) return false;
      }
      if (alone) {
        next = last;
      } else if (next != end && !is_special(*next)) {
        break;
      }
    }
  }
  return true;
}

bool Preemptor::preempt_for(const Group& group, PlanChoice& choice) {
  const std::optional<PreemptionPlan> plan = choice.plan(group);
  const PlanChoice::Steps steps = choice.take_steps();
  effort_ += steps.all;
  effort_in_vain_ += steps.in_vain;
  // Without victims it makes no room of its own, and would only take a holder's.
  if (!plan || (plan->victims.empty() && !passing_.permits(group, plan->placement))) return false;
  reserve(decisions_, plan->placement, ReservationKind::Preemption);
  carry_out(index_.with_extras(plan->victims), choice.rule(), plan->placement.assignments.front().pod);
  return true;
}

void Preemptor::carry_out(const Victims& victims, PreemptionRule rule, const Pod* asker) {
  effort_ += kEffortPerPod * evictor_.evict(victims, rule, asker);
}

}  // namespace rota
