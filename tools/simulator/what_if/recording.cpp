#include "tools/simulator/what_if/recording.h"

#include <fmt/core.h>

#include <unordered_map>
#include <unordered_set>

#include "engine/model/overloaded.h"
#include "engine/objects/metadata_keys.h"
#include "engine/projector/apply.h"
#include "replay/audit/fold.h"
#include "tools/simulator/parts/kubelets.h"
#include "tools/simulator/what_if/rebuilt_objects.h"

namespace rota::what_if {
namespace {

// The built-in cluster starts a pod this long after its bind. It comes out of the recorded time on the node.
constexpr Duration kStartDelay = simulated::Kubelets::kDelay;

class Recorder : public EventListener {
 public:
  Recorder(const std::string& scheduler_name, const std::string& home_namespace, Recording& recording)
      : scheduler_name_(scheduler_name),
        home_namespace_(home_namespace),
        recording_(recording),
        now_(recording.start) {}

  // What exists where the log begins, if retention has dropped its beginning.
  void start_from(const State& base) {
    if (base.config) put(rebuild_config_map(*base.config, home_namespace_));
    for (const auto& [name, node] : base.nodes_by_name) put(rebuild_node(node->spec));
    for (const auto& [id, app] : base.apps) {
      if (!app.pods.empty()) note_namespace(*app.spec);
    }
    for (const Pod* pod : base.pods_in_log_order()) {
      if (is_live(pod->state)) note_arrival(*pod);
    }
    recording_.capacity.push_back({recording_.start, base.capacity});
  }

  void before_event(const State& state, Seq seq, const Event& event) override {
    if (std::exchange(now_, state.time) != state.time) frames_before_ = 0;
    seq_ = seq;
    std::visit(Overloaded{
                   [&](const ConfigAccepted& each) { put(rebuild_config_map(*each.config, home_namespace_)); },
                   [&](const NodeAdded& each) { put(rebuild_node(each.spec)); },
                   [&](const NodeUpdated& each) { put(rebuild_node(each.spec)); },
                   [&](const NodeRemoved& each) { add_step(RemoveNode{state.nodes.at(each.node).name()}); },
                   [&](const AppSubmitted& each) { note_namespace(*each.spec); },
                   [&](const AppMoved& each) {
                     if (each.to == AppState::Completing && each.deadline) {
                       recording_.completing_timeout = *each.deadline - now_;
                     }
                   },
                   [&](const QueueDefined& each) { note_quota(state, *each.config); },
                   [&](const PodOverdue& each) { note_overdue(state.pods.at(each.pod)); },
                   [&](const PodMoved& each) { note_move(state, state.pods.at(each.pod), each); },
                   [&](const PodForgotten& each) { note_deletion(state.pods.at(each.pod), now_); },
                   // These are recorded once they are applied.
                   [](const OneOf<PodAdded, ForeignPodAdded, PodUpdated, LimitLowered> auto&) {},
                   [](const OneOf<SchedulerAttached, Gap, Away, ConfigRefused, QueueRemoved, QuotaDeadlineSet,
                                  ShapeDefined, AppRegrouped, PodDoomed, ReservationSet, VolumePlanSet, WaitingSet,
                                  GangMoved, GangBroken, GangDeadlineSet, PlaceholderOrdered, HolderSet> auto&) {},
               },
               event);
  }

  void after_event(const State& state, Seq seq, const Event& event) override {
    if (std::holds_alternative<PodAdded>(event) || std::holds_alternative<ForeignPodAdded>(event)) {
      note_arrival(state.pods.at(PodId{seq}));
    } else if (const auto* update = std::get_if<PodUpdated>(&event)) {
      note_change(state.pods.at(update->pod));
    } else if (const auto* lowered = std::get_if<LimitLowered>(&event)) {
      note_change(state.pods.at(lowered->pod));
    }
  }

  void after_frame(const State& state) override {
    ++frames_before_;
    if (state.capacity != recording_.capacity.back().capacity) recording_.capacity.push_back({now_, state.capacity});
  }

 private:
  struct Life {
    PodIndex index = 0;
    Time arrived;
    std::optional<Time> placed;
    std::optional<Time> told_to_stop;
    bool is_deleted = false;  // Or Rota deletes it, which is a decision and so no step.
  };

  Life* life_of(const Pod& pod) {
    const auto found = lives_.find(pod.spec.uid);
    return found == lives_.end() ? nullptr : &found->second;
  }

  Cue cue(Duration after) const { return {std::max(after, Duration::zero()), frames_before_, seq_}; }

  void add_step(decltype(Step::action) action) {
    recording_.from_start.push_back({cue(now_ - recording_.start), std::move(action)});
  }

  void add_step(const Life& life, Time time, decltype(Step::action) action) {
    RecordedPod& pod = recording_.pods[life.index];
    (life.placed ? pod.from_placement : pod.from_arrival)
        .push_back({cue(time - life.placed.value_or(life.arrived)), std::move(action)});
  }

  void put(Object object) { add_step(Put{Shared(std::move(object))}); }

  void note_namespace(const std::string& name, const std::string& parent_queue, const QueueQuota& quota) {
    NamespaceObject object = rebuild_namespace(name, parent_queue, quota);
    const Labels& annotations = object.meta.annotations;
    if (std::exchange(namespaces_[name], annotations) != annotations) put(std::move(object));
  }

  void note_namespace(const AppSpec& app) { note_namespace(app.name_space, app.parent_queue, *app.namespace_quota); }

  // Between a namespace's applications, the log shows its annotations only in the leaf that follows them.
  void note_quota(const State& state, const QueueConfig& leaf) {
    const Queue* before = state.find_queue(leaf.path);
    if (before == nullptr) return;
    const std::string& name = leaf.quota_namespace.empty() ? before->config->quota_namespace : leaf.quota_namespace;
    if (const auto known = namespaces_.find(name); known != namespaces_.end()) {
      note_namespace(name, std::string(known->second.get(keys::kParentQueue)), *leaf.namespace_quota);
    }
  }

  // If it is never seen to go, it outlasts the log.
  void note_overdue(const Pod& pod) {
    if (const Life* life = life_of(pod)) {
      recording_.pods[life->index].grace = recording_.end - pod.terminating_since + Duration(1);
    }
  }

  // The pod that created this one, which must have started.
  const Life* creator_of(const Pod& pod) const {
    for (const Owner& owner : *pod.spec.owners) {
      const auto found = lives_.find(owner.uid);
      if (found != lives_.end() && found->second.placed && *found->second.placed < now_) return &found->second;
    }
    return nullptr;
  }

  void note_arrival(const Pod& pod) {
    if (pod.spec.placeholder) return;
    if (Life* life = life_of(pod)) return note_return(*life);
    const PodIndex index = recording_.pods.size();
    RecordedPod& recorded = recording_.pods.emplace_back(RecordedPod{rebuild_pod(pod, scheduler_name_)});
    // If it waits longer than it did, it may meet the next pod of its name.
    if (!names_.insert(qualified_name(pod.spec)).second) recorded.object.meta.name += fmt::format("-again-{}", index);
    if (!recorded.object.priority_class.empty()) put(rebuild_priority_class(pod));
    if (!pod.is_foreign() && !pod.spec.claims->empty()) ++recording_.pods_with_claims;
    Life life{index, now_};
    if (pod.node != nullptr) {
      recorded.object.node_name = pod.node->name();
      recorded.was_placed = true;
      life.placed = now_;
    }
    if (const Life* creator = creator_of(pod)) {
      add_step(*creator, now_, Arrive{index});
    } else {
      add_step(Arrive{index});
    }
    lives_.emplace(pod.spec.uid, life);
  }

  void note_change(const Pod& pod) {
    if (const Life* life = life_of(pod)) {
      add_step(*life, now_, Change{life->index, pod.shape->spec, pod.spec.labels, pod.spec.run_time});
    }
  }

  // It was Lost or Rejected, and forgotten only so as to be taken in again.
  void note_return(Life& life) {
    RecordedPod& pod = recording_.pods[life.index];
    const auto is_deletion = [](const Step& step) { return std::holds_alternative<Delete>(step.action); };
    std::erase_if(pod.from_arrival, is_deletion);
    std::erase_if(pod.from_placement, is_deletion);
    life.is_deleted = pod.has_ended = false;
  }

  void note_deletion(const Pod& pod, Time time) {
    Life* const life = life_of(pod);
    if (life != nullptr && !std::exchange(life->is_deleted, true)) add_step(*life, time, Delete{life->index});
  }

  void note_move(const State& state, const Pod& pod, const PodMoved& move) {
    Life* const life = life_of(pod);
    if (life == nullptr) return;
    RecordedPod& recorded = recording_.pods[life->index];
    if (move.to == PodState::Allocated && !life->placed) {
      life->placed = now_;
      recorded.was_placed = true;
      if (move.cause == Cause::Adopted) recorded.object.node_name = state.nodes.at(move.node).name();
    }
    if (move.to == PodState::Pending) life->placed.reset();
    if (move.cause == Cause::NotUnderstood) recorded.object.problem = move.detail;
    if (pod.doom) life->is_deleted = true;

    const Time time = is_holding(pod.state) ? billed_until(pod, move, now_) : now_;
    if (move.to == PodState::Terminating || move.to == PodState::Deleted) {
      if (!life->told_to_stop) life->told_to_stop = time;
      note_deletion(pod, time);
    }
    if (is_live(move.to)) return;
    recorded.has_ended = true;
    if (!pod.doom) recorded.end = move.end;
    if (move.to == PodState::Deleted && life->placed) recorded.grace = time - *life->told_to_stop;
    if (life->placed && (move.to == PodState::Succeeded || move.to == PodState::Failed || pod.doom)) {
      // How long a victim would have run is unknown. It must at least outlast its preemption.
      const Duration held = time - *life->placed + Duration(pod.doom ? 1 : 0);
      recorded.run_for = std::max(held - kStartDelay, Duration::zero());
      recorded.fails = move.to != PodState::Succeeded;
      note_limit(pod, held, recorded);
    }
  }

  // For a pod that has ended after it `held` its node so long.
  void note_limit(const Pod& pod, Duration held, RecordedPod& recorded) {
    const RunTime& time = pod.spec.run_time;
    if (time.has_limit() && !time.enforced && !pod.doom && held > time.limit) recorded.grace = held - time.limit;
    if (!pod.is_over_its_limit() || time.stated) return;
    if (time.restarts_always) {
      // A service ends only if the other configuration limits it too.
      recorded.run_for.reset();
      recorded.has_ended = false;
    } else {
      ++recording_.pods_cut_short;
    }
  }

  const std::string& scheduler_name_;
  const std::string& home_namespace_;
  Recording& recording_;
  Time now_;
  std::size_t frames_before_ = 0;
  Seq seq_ = 0;
  std::unordered_map<std::string, Life> lives_;  // By UID.
  std::unordered_set<std::string> names_;
  std::unordered_map<std::string, Labels> namespaces_;
};

}  // namespace

Recording record(const LogReader& log, const std::string& scheduler_name, const std::string& home_namespace,
                 Output& output) {
  const LogInfo& info = log.info();
  Recording recording{.start = info.first_time.value_or(Time()), .end = info.last_time.value_or(Time())};
  audit::Fold fold(log, info.base_seq + 1, info.last_seq, output);
  Recorder recorder(scheduler_name, home_namespace, recording);
  recorder.start_from(fold.state());
  while (fold.step(recorder)) {
  }
  return recording;
}

}  // namespace rota::what_if
