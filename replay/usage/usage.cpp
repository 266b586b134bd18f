#include "replay/usage/usage.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "engine/model/overloaded.h"
#include "engine/projector/apply.h"
#include "replay/audit/fold.h"
#include "replay/audit/grants.h"
#include "replay/usage/portions.h"
#include "replay/usage/usage_accounts.h"
#include "replay/views/discretion.h"
#include "replay/views/first_wait.h"
#include "replay/views/models.h"

namespace rota::audit {
namespace {

// Part of a pod's time on a node, which a resize or a new label, its own or its node's, has ended.
struct Stint {
  Labels labels;
  Labels node;
  std::string instance_label;
  Resources request;
  Resources taken;  // From the node's capacity, if that is counted.
  Time from;
  Time to;
};

class Ledger : public EventListener {
 public:
  Ledger(const UsageOptions& options, const Scope& scope, UsageSheet& sheet, const Fold& fold)
      : options_(options),
        scope_(scope),
        sheet_(sheet),
        state_(fold.state()),
        grants_(fold),
        accounts_(options, scope, sheet),
        reads_nodes_(options.prices || std::ranges::any_of(options.by, &GroupKey::is_of_node)),
        reads_models_(std::ranges::count(options.by, GroupKey::Kind::Model, &GroupKey::kind) > 0) {}

  void before_event(const State& state, Seq seq, const Event& event) override {
    if (!closed_ && options_.to && state.time >= *options_.to) close_window();
    const Overloaded bill{
        [&](const PodMoved& move) {
          // Most moves neither start nor end a pod's time on a node.
          if (is_holding(move.to) && move.node == NodeId::None && !first_waits_.awaits_bind()) return;
          if (const Pod* pod = billed_pod(move.pod)) note_move(*pod, move, seq);
        },
        [&](const PodUpdated& update) {
          const Pod* const pod = billed_pod(update.pod);
          if (pod != nullptr && (update.shape != pod->shape_id || is_regrouped(*pod, update.labels))) end_stint(*pod);
        },
        [&](const PodDoomed& doomed) {
          const Pod* const pod = billed_pod(doomed.pod);
          if (pod != nullptr && !closed_ && doomed.doom->cause == Cause::Preempted && is_real(*pod) &&
              !pod->ever_preempted) {
            ++accounts_.row_at(circumstances_of(*pod, pod->node), state.time).preempted_pods;
          }
        },
        [&](const NodeAdded&) {
          if (options_.counts_capacity()) capacity_counted_[NodeId{seq}] = state.time;
        },
        [&](const NodeUpdated& update) {
          if (const Node* node = state.find_node(update.node)) note_update(*node, update.spec);
        },
        [&](const NodeRemoved& removed) {
          if (const Node* node = state.find_node(removed.node)) count_capacity(*node, state.time);
          capacity_counted_.erase(removed.node);
        },
        [&](const ConfigAccepted& accepted) {
          if (accepted.config->settings.instance_type_label == instance_label()) return;
          for (const auto& [id, node] : state.nodes) end_stints_on(node);
        },
        [&](const OneOf<Gap, Away> auto&) { sheet_.coverage.before_event(state, seq, event); },
        [](const OneOf<SchedulerAttached, ConfigRefused, QueueDefined, QueueRemoved, QuotaDeadlineSet, ShapeDefined,
                       AppSubmitted, AppMoved, AppRegrouped, PodAdded, ForeignPodAdded, PodForgotten, ReservationSet,
                       VolumePlanSet, WaitingSet, GangMoved, GangBroken, GangDeadlineSet, PlaceholderOrdered,
                       LimitLowered, PodOverdue, HolderSet, CommandGiven, CommandLapsed, RunTimeReset, GroupDefined,
                       GroupTermsSet, GroupRemoved, PodJoined, PodPicked, RoomHoldSet, BindsWithheld, GroupClockSet,
                       AppPlaced, DevicePlanSet, ClaimReleaseOrdered, ClaimReleased, BudgetMarked> auto&) {},
    };
    std::visit(bill, event);
  }

  void after_frame(const State& state) override { sheet_.coverage.after_frame(state); }

  bool is_closed() const { return closed_; }
  // Whether no later event can change the sheet.
  bool is_settled() const { return closed_ && pods_to_bill_ == 0; }

  // Bills the pods that still hold a node.
  void finish() {
    if (!closed_) close_window();
    for (const auto& [id, pod] : state_.pods) {
      if (is_billed(pod) && is_to_bill(pod)) bill(pod, sheet_.to, pod.state);
    }
    accounts_.close();
  }

 private:
  static bool is_real(const Pod& pod) { return pod.app != nullptr && !pod.spec.placeholder; }

  bool is_billed(const Pod& pod) const {
    if (pod.is_foreign()) return options_.counts_capacity();
    // A filter must not pick out what the scope hides.
    return pod.app != nullptr && (!options_.queue || is_in_subtree(queue_of(pod), *options_.queue)) &&
           (!options_.user || (user_of(pod) == *options_.user && scope_.sees(pod)));
  }

  std::string_view queue_of(const Pod& pod) const {
    if (pod.is_foreign()) return {};
    const std::string& path = pod.app->queue_path;
    return scope_.is_everything() ? path : Discretion(scope_, *pod.app).queue(path);
  }

  const Pod* billed_pod(PodId id) const {
    const Pod* const pod = state_.find_pod(id);
    return pod != nullptr && is_billed(*pod) ? pod : nullptr;
  }

  bool is_to_bill(const Pod& pod) const {
    return is_holding(pod.state) && (!options_.to || pod.allocated < *options_.to);
  }

  bool is_regrouped(const Pod& pod, const Labels& labels) const {
    return std::ranges::any_of(options_.by, [&](const GroupKey& key) {
      return key.kind == GroupKey::Kind::Label && labels.get(key.label) != pod.spec.labels.get(key.label);
    });
  }

  std::string_view instance_label() const { return state_.config->settings.instance_type_label; }

  Circumstances circumstances_of(const Pod& pod, const Node* node) const {
    return {pod.is_foreign() ? nullptr : &pod,
            &pod.spec.labels,
            node != nullptr ? &node->spec.labels : nullptr,
            instance_label(),
            queue_of(pod),
            reads_models_ ? main_model_of(pod.request()) : ""};
  }

  Resources taken_by(const Pod& pod) const {
    return options_.counts_capacity() ? taken_from(pod.node->spec, pod.needs()) : Resources();
  }

  // What has no time of its own goes to the window's last moment up to `end`.
  Time just_before(Time end) const { return std::max(sheet_.from, std::min(end, sheet_.to) - Duration(1)); }

  void close_window() {
    for (const auto& [id, node] : state_.nodes) count_capacity(node, sheet_.to);
    closed_ = true;
    for (const auto& [id, pod] : state_.pods) {
      if (!is_billed(pod)) continue;
      if (is_to_bill(pod)) ++pods_to_bill_;
      if (pod.state == PodState::Pending && !pod.ever_allocated && is_real(pod)) {
        ++accounts_.row_at(circumstances_of(pod, nullptr), just_before(sheet_.to)).still_waiting;
      }
    }
  }

  void note_move(const Pod& pod, const PodMoved& move, Seq seq) {
    if (const std::optional<Duration> wait = first_waits_.ended_by(move, pod, state_.time); wait && !closed_) {
      const Node* const node =
          reads_nodes_ ? state_.find_node(move.node != NodeId::None ? move.node : pod.node_id) : nullptr;
      Circumstances at = circumstances_of(pod, node);
      const Shared<PodShape> granted = reads_models_ ? grants_.of(pod, seq).shape : Shared<PodShape>();
      if (granted) at.model = main_model_of(granted->request);
      accounts_.row_at(at, state_.time).waits.push_back(*wait);
    }
    if (!is_to_bill(pod)) return;
    if (is_holding(move.to)) {
      if (reads_nodes_ && move.node != NodeId::None && move.node != pod.node_id) end_stint(pod);
      return;
    }
    bill(pod, billed_until(pod, move, state_.time), move.to);
    if (closed_) --pods_to_bill_;
  }

  void note_update(const Node& node, const NodeSpec& next) {
    if (next.labels != node.spec.labels || next.counted != node.spec.counted) return end_stints_on(node);
    if (next.allocatable != node.spec.allocatable) count_capacity(node, state_.time);
  }

  void end_stints_on(const Node& node) {
    if (!reads_nodes_) return;
    count_capacity(node, state_.time);
    for (const Pod* pod : node.pods) {
      if (is_billed(*pod)) end_stint(*pod);
    }
  }

  void end_stint(const Pod& pod) {
    if (!is_to_bill(pod)) return;
    // Such as the one before its devices are counted.
    if (pod.allocated == state_.time) return;
    std::vector<Stint>& stints = stints_[pod.id];
    stints.push_back({pod.spec.labels, pod.node->spec.labels, std::string(instance_label()), pod.request(),
                      taken_by(pod), stints.empty() ? pod.allocated : stints.back().to, state_.time});
  }

  void count_capacity(const Node& node, Time until) {
    if (!options_.counts_capacity() || closed_) return;
    // A node that the fold began with was there at the window's start.
    const Time since = std::exchange(capacity_counted_.try_emplace(node.id, sheet_.from).first->second, until);
    accounts_.charge({.node = &node.spec.labels, .instance_label = instance_label()}, Share::Idle,
                     node.spec.allocatable, since, until);
  }

  void charge(const Circumstances& at, Share share, const Resources& request, const Resources& taken, Time from,
              Time to) {
    accounts_.charge(at, share, request, from, to);
    if (options_.counts_capacity())
      accounts_.charge({.node = at.node, .instance_label = at.instance_label}, Share::Idle, taken * -1, from, to);
  }

  // A pod whose `next` state is Pending will come here again, and one that is Lost may. Each is counted once.
  void bill(const Pod& pod, Time end, PodState next) {
    const Share share = pod.is_foreign() ? Share::Foreign : static_cast<Share>(usage_kind(pod));
    const Circumstances last = circumstances_of(pod, pod.node);
    Time since = pod.allocated;
    if (const auto earlier = stints_.empty() ? decltype(stints_)::node_type() : stints_.extract(pod.id)) {
      for (const Stint& stint : earlier.mapped()) {
        charge({last.pod, &stint.labels, &stint.node, stint.instance_label, last.queue}, share, stint.request,
               stint.taken, stint.from, std::min(stint.to, end));
      }
      since = earlier.mapped().back().to;
    }
    charge(last, share, pod.request(), taken_by(pod), since, end);
    if (pod.is_foreign()) return;
    sheet_.busy_until = std::max(sheet_.busy_until, std::min(end, sheet_.to));
    const bool in_window = end > sheet_.from || pod.allocated >= sheet_.from;
    if (next == PodState::Pending || !in_window || pod.spec.placeholder) return;
    if (!pod.returned || !counted_as_lost_.contains(pod.spec.uid)) ++accounts_.row_at(last, just_before(end)).pods;
    if (next == PodState::Lost) counted_as_lost_.insert(pod.spec.uid);
  }

  const UsageOptions& options_;
  const Scope& scope_;
  UsageSheet& sheet_;
  const State& state_;  // The fold's.
  Grants grants_;
  UsageAccounts accounts_;
  bool reads_nodes_;
  bool reads_models_;
  FirstWaits first_waits_;
  std::unordered_map<PodId, std::vector<Stint>> stints_;
  std::unordered_map<NodeId, Time> capacity_counted_;  // Until when.
  std::unordered_set<std::string> counted_as_lost_;    // By UID.
  bool closed_ = false;                                // The fold has passed the window's end.
  std::int64_t pods_to_bill_ = 0;                      // Counted from then.
};

}  // namespace

void GroupUsage::add(const GroupUsage& other) {
  for (std::size_t share = 0; share < kShares; ++share) {
    milliseconds[share] += other.milliseconds[share];
    const std::vector<Amount>& more = other.priced[share];
    priced[share].resize(std::max(priced[share].size(), more.size()));
    std::ranges::transform(more, priced[share], priced[share].begin(), std::plus());
  }
  pods += other.pods;
  preempted_pods += other.preempted_pods;
  still_waiting += other.still_waiting;
  waits.insert(waits.end(), other.waits.begin(), other.waits.end());
}

std::optional<Duration> GroupUsage::wait_percentile(std::size_t percent) const {
  if (waits.empty()) return std::nullopt;
  return waits[std::max<std::size_t>((waits.size() * percent + 99) / 100, 1) - 1];
}

GroupUsage UsageSheet::total() const {
  GroupUsage sum;
  for (const ByName<GroupUsage>* rows : {&groups, &others, &foreign, &idle}) {
    for (const auto& [name, group] : *rows) sum.add(group);
  }
  std::ranges::sort(sum.waits);
  return sum;
}

UsageSheet measure_usage(const LogReader& log, const UsageOptions& options, Output& output) {
  const LogInfo& info = log.info();
  const Time known_until = std::max(options.running_until, info.last_time.value_or(Time()));
  UsageSheet sheet;
  sheet.to = options.to.value_or(known_until);
  sheet.from = options.from.value_or(std::min(info.first_time.value_or(sheet.to), sheet.to));
  sheet.busy_until = sheet.from;
  if (options.from && *options.from > std::min(sheet.to, known_until)) fail_outside(info, *options.from);
  if (info.base_seq > 0 && sheet.to < info.first_time) fail_outside(info, sheet.to);

  Fold fold(log, first_seq_from(log, options.from), info.last_seq, output);
  sheet.coverage = Coverage(info, sheet.from, sheet.to, known_until);
  sheet.coverage.start_at(fold.state());
  Ledger ledger(options, output.scope(), sheet, fold);
  try {
    while (!ledger.is_settled() && fold.step(ledger)) {
      if (ledger.is_closed()) fold.pass_gaps_in_silence();
    }
  } catch (const DamagedLog&) {
    sheet.damage = std::current_exception();
    sheet.to = std::clamp(fold.state().time, sheet.from, sheet.to);
    sheet.coverage.end_at(sheet.to);
  }
  ledger.finish();
  return sheet;
}

}  // namespace rota::audit
