#include "replay/audit/usage.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "engine/model/overloaded.h"
#include "engine/projector/apply.h"
#include "replay/audit/fold.h"

namespace rota::audit {
namespace {

// Part of a pod's time on a node, which a resize or a new label ended.
struct Stint {
  std::string group;
  Resources request;
  Time from;
  Time to;
};

class Ledger : public EventListener {
 public:
  Ledger(const UsageOptions& options, UsageSheet& sheet) : options_(options), sheet_(sheet) {}

  void before_event(const State& state, Seq /*seq*/, const Event& event) override {
    if (!closed_ && options_.to && state.time >= *options_.to) close_window(state);
    const Overloaded bill{
        [&](const PodMoved& move) {
          if (const Pod* pod = our_pod(state, move.pod)) note_move(*pod, move, state.time);
        },
        [&](const PodUpdated& update) {
          if (const Pod* pod = our_pod(state, update.pod)) note_update(*pod, update, state.time);
        },
        [&](const PodDoomed& doomed) {
          const Pod* const pod = our_pod(state, doomed.pod);
          if (pod != nullptr && !closed_ && doomed.doom->cause == Cause::Preempted && !pod->spec.placeholder &&
              !pod->ever_preempted) {
            ++account(group_of(*pod)).preempted_pods;
          }
        },
        [](const OneOf<SchedulerAttached, Gap, Away, ConfigAccepted, ConfigRefused, QueueDefined, QueueRemoved,
                       QuotaDeadlineSet, NodeAdded, NodeUpdated, NodeRemoved, ShapeDefined, AppSubmitted, AppMoved,
                       AppRegrouped, PodAdded, ForeignPodAdded, PodForgotten, ReservationSet, VolumePlanSet, WaitingSet,
                       GangMoved, GangBroken, GangDeadlineSet, PlaceholderOrdered, LimitLowered, PodOverdue,
                       HolderSet> auto&) {},
    };
    std::visit(bill, event);
  }

  // Whether no later event can change the sheet.
  bool is_settled() const { return closed_ && pods_to_bill_ == 0; }

  // Bills the pods that still hold a node.
  void finish(const State& state) {
    if (!closed_) close_window(state);
    for (const auto& [id, pod] : state.pods) {
      if (is_to_bill(pod)) bill(pod, sheet_.to, pod.state);
    }
    for (auto& [name, group] : sheet_.groups) std::ranges::sort(group.waits);
  }

 private:
  static const Pod* our_pod(const State& state, PodId id) {
    const Pod* const pod = state.find_pod(id);
    return pod != nullptr && pod->app != nullptr ? pod : nullptr;
  }

  bool is_to_bill(const Pod& pod) const {
    return pod.app != nullptr && is_holding(pod.state) && (!options_.to || pod.allocated < *options_.to);
  }

  std::string_view group_of(const Pod& pod) const {
    switch (options_.by) {
      case Grouping::Queue:
        return pod.app->queue_path;
      case Grouping::User:
        return pod.app->spec->user;
      case Grouping::App:
        return pod.app->spec->id;
      case Grouping::Namespace:
        return pod.spec.name_space;
      case Grouping::Label:
        break;
    }
    return pod.spec.labels.get(options_.label);
  }

  GroupUsage& account(std::string_view name) {
    const auto found = sheet_.groups.find(name);
    return found != sheet_.groups.end() ? found->second : sheet_.groups[std::string(name)];
  }

  void close_window(const State& state) {
    closed_ = true;
    for (const auto& [id, pod] : state.pods) {
      if (is_to_bill(pod)) ++pods_to_bill_;
      if (pod.state == PodState::Pending && !pod.ever_allocated && !pod.spec.placeholder) {
        ++account(group_of(pod)).still_waiting;
      }
    }
  }

  void note_move(const Pod& pod, const PodMoved& move, Time now) {
    const bool gets_first_node = move.to == PodState::Allocated && !pod.ever_allocated && move.cause != Cause::Adopted;
    if (gets_first_node && !closed_ && !pod.spec.placeholder)
      account(group_of(pod)).waits.push_back(now - pod.taken_in);
    if (!is_to_bill(pod) || is_holding(move.to)) return;
    bill(pod, billed_until(pod, move, now), move.to);
    if (closed_) --pods_to_bill_;
  }

  void note_update(const Pod& pod, const PodUpdated& update, Time now) {
    const bool regrouped = options_.by == Grouping::Label && update.labels.get(options_.label) != group_of(pod);
    if (!is_to_bill(pod) || (!regrouped && update.shape == pod.shape_id)) return;
    std::vector<Stint>& stints = stints_[pod.id];
    stints.push_back(
        {std::string(group_of(pod)), pod.request(), stints.empty() ? pod.allocated : stints.back().to, now});
  }

  // A pod whose `next` state is Pending will come here again, and one that is Lost may. Each is counted once.
  void bill(const Pod& pod, Time end, PodState next) {
    const auto charge = [&](std::string_view group, const Resources& request, Time from, Time to) {
      const Duration held = std::min({to, end, sheet_.to}) - std::max(from, sheet_.from);
      if (held > Duration::zero()) account(group).milliseconds[index_of(usage_kind(pod))].add(request, held.count());
    };
    sheet_.busy_until = std::max(sheet_.busy_until, std::min(end, sheet_.to));
    Time since = pod.allocated;
    if (const auto earlier = stints_.extract(pod.id)) {
      for (const Stint& stint : earlier.mapped()) charge(stint.group, stint.request, stint.from, stint.to);
      since = earlier.mapped().back().to;
    }
    charge(group_of(pod), pod.request(), since, end);
    const bool in_window = end > sheet_.from || pod.allocated >= sheet_.from;
    if (next == PodState::Pending || !in_window || pod.spec.placeholder) return;
    if (!pod.returned || !counted_as_lost_.contains(pod.spec.uid)) ++account(group_of(pod)).pods;
    if (next == PodState::Lost) counted_as_lost_.insert(pod.spec.uid);
  }

  const UsageOptions& options_;
  UsageSheet& sheet_;
  std::unordered_map<PodId, std::vector<Stint>> stints_;
  std::unordered_set<std::string> counted_as_lost_;  // By UID.
  bool closed_ = false;                              // The fold has passed the window's end.
  std::int64_t pods_to_bill_ = 0;                    // Counted from then.
};

}  // namespace

std::optional<Duration> GroupUsage::wait_percentile(std::size_t percent) const {
  if (waits.empty()) return std::nullopt;
  return waits[std::max<std::size_t>((waits.size() * percent + 99) / 100, 1) - 1];
}

GroupUsage UsageSheet::total() const {
  GroupUsage sum;
  for (const auto& [name, group] : groups) {
    for (std::size_t kind = 0; kind < sum.milliseconds.size(); ++kind)
      sum.milliseconds[kind] += group.milliseconds[kind];
    sum.pods += group.pods;
    sum.preempted_pods += group.preempted_pods;
    sum.still_waiting += group.still_waiting;
    sum.waits.insert(sum.waits.end(), group.waits.begin(), group.waits.end());
  }
  std::ranges::sort(sum.waits);
  return sum;
}

UsageSheet measure_usage(const LogReader& log, const UsageOptions& options, Output& output) {
  const LogInfo& info = log.info();
  UsageSheet sheet;
  sheet.to = options.to.value_or(std::max(options.running_until, info.last_time.value_or(Time())));
  sheet.from = options.from.value_or(std::min(info.first_time.value_or(sheet.to), sheet.to));
  sheet.busy_until = sheet.from;
  const Time known_until = std::max(options.running_until, info.last_time.value_or(Time()));
  if (options.from && *options.from > std::min(sheet.to, known_until)) fail_outside(info, *options.from);
  if (info.base_seq > 0 && sheet.to < info.first_time) fail_outside(info, sheet.to);

  Fold fold(log, first_seq_from(log, options.from), info.last_seq, output);
  Ledger ledger(options, sheet);
  try {
    while (!ledger.is_settled() && fold.step(ledger)) {
    }
  } catch (const DamagedLog&) {
    sheet.damage = std::current_exception();
    sheet.to = std::clamp(fold.state().time, sheet.from, sheet.to);
  }
  ledger.finish(fold.state());
  return sheet;
}

}  // namespace rota::audit
