#include "tools/simulator/what_if/recording.h"

#include <fmt/core.h>

#include <set>
#include <unordered_map>

#include "engine/model/overloaded.h"
#include "engine/objects/metadata_keys.h"
#include "engine/projector/apply.h"
#include "replay/audit/fold.h"
#include "replay/views/waiting_since.h"
#include "tools/simulator/parts/kubelets.h"
#include "tools/simulator/what_if/rebuilt_groups.h"
#include "tools/simulator/what_if/rebuilt_objects.h"
#include "tools/simulator/what_if/recorded_commands.h"
#include "tools/simulator/what_if/recorded_devices.h"

namespace rota::what_if {
namespace {

// The built-in cluster starts a pod this long after its bind. It comes out of the recorded time on the node.
constexpr Duration kStartDelay = simulated::Kubelets::kDelay;

class Recorder : public EventListener {
 public:
  Recorder(const NodeChanges& nodes, const LoopOptions& loop, Time log_end, Recording& recording)
      : nodes_(nodes), loop_(loop), log_end_(log_end), recording_(recording), now_(recording.start) {}

  // What exists where the recording begins.
  void start_from(const State& base) {
    if (base.config) note_config(*base.config);
    for (const auto& [name, node] : base.nodes_by_name) note_node(node->spec, /*is_new=*/true);
    for (const auto& [id, app] : base.apps) {
      if (!app.pods.empty()) note_namespace(*app.spec);
    }
    group_objects_.start_from(base);
    for (const Pod* pod : base.pods_in_log_order()) {
      if (is_live(pod->state)) note_arrival(*pod);
    }
    give(standing_.at_start(base, now_));
  }

  // Whether nothing later in the log can matter.
  bool is_complete() const { return is_past_window() && live_pods_ == 0; }

  void finish(Output& output) {
    nodes_.require_matches();
    for (auto& [uid, life] : lives_) write(life);
    recording_.device_classes = devices_.classes();
    const auto remark = [&](std::string_view pods, std::size_t count) {
      if (count > 0) output.remark(fmt::format("{}: {}", pods, count));
    };
    remark("pods played without their volume claims, since the log holds no volumes", pods_with_claims_);
    remark("pods played without some of their devices, since the log does not tell which those were",
           devices_.pods_with_lost_devices());
    remark("pods that run no longer than they did, since their queue's time limit cut them short", pods_cut_short_);
    remark("pods of DaemonSets and other schedulers that are left out with their nodes", pods_left_out_);
  }

  void before_event(const State& state, Seq seq, const Event& event) override {
    if (std::exchange(now_, state.time) != state.time) frames_before_ = 0;
    seq_ = seq;
    std::visit(Overloaded{
                   [&](const ConfigAccepted& each) { note_config(*each.config); },
                   [&](const NodeAdded& each) { note_node(each.spec, /*is_new=*/true); },
                   [&](const NodeUpdated& each) { note_node(each.spec, /*is_new=*/false); },
                   [&](const NodeRemoved& each) { note_node_removal(state.nodes.at(each.node).name()); },
                   [&](const AppSubmitted& each) { note_namespace(*each.spec); },
                   [&](const AppMoved& each) {
                     if (each.to == AppState::Completing && each.deadline) {
                       recording_.completing_timeout = *each.deadline - now_;
                     }
                   },
                   [&](const QueueDefined& each) { note_quota(state, *each.config); },
                   [&](const PodOverdue& each) { note_overdue(state.pods.at(each.pod)); },
                   [&](const PodMoved& each) { note_move(state, state.pods.at(each.pod), each); },
                   [&](const PodForgotten& each) { note_forgetting(state.pods.at(each.pod)); },
                   [&](const PodDoomed& each) { note_doom(state.pods.at(each.pod), *each.doom); },
                   [&](const CommandGiven& each) { give(requests_like(each, state)); },
                   [&](const GroupTermsSet& each) { note_terms(state.groups.at(each.group), *each.terms); },
                   [&](const PodJoined& each) { regrouped_.insert(each.pod); },
                   [&](const GroupRemoved& each) { group_objects_.forget(state.groups.at(each.group)); },
                   // These are recorded once they are applied.
                   [](const OneOf<PodAdded, ForeignPodAdded, PodUpdated, LimitLowered, DevicePlanSet> auto&) {},
                   [](const OneOf<SchedulerAttached, Gap, Away, ConfigRefused, QueueRemoved, QuotaDeadlineSet,
                                  ShapeDefined, AppRegrouped, ReservationSet, VolumePlanSet, WaitingSet, GangMoved,
                                  GangBroken, GangDeadlineSet, PlaceholderOrdered, HolderSet, CommandLapsed,
                                  RunTimeReset, GroupDefined, PodPicked, RoomHoldSet, BindsWithheld, GroupClockSet,
                                  AppPlaced, ClaimReleaseOrdered, ClaimReleased, BudgetMarked> auto&) {},
               },
               event);
  }

  void after_event(const State& state, Seq seq, const Event& event) override {
    if (std::holds_alternative<PodAdded>(event) || std::holds_alternative<ForeignPodAdded>(event)) {
      const Pod& pod = state.pods.at(PodId{seq});
      note_arrival(pod);
      give(standing_.at_arrival(pod, now_));
    } else if (const auto* update = std::get_if<PodUpdated>(&event)) {
      const Pod& pod = state.pods.at(update->pod);
      if (!update->is_recount) note_change(pod);
      note_devices(pod);
    } else if (const auto* planned = std::get_if<DevicePlanSet>(&event)) {
      note_devices(state.pods.at(planned->pod));
    } else if (const auto* lowered = std::get_if<LimitLowered>(&event)) {
      note_change(state.pods.at(lowered->pod));
    }
  }

  void after_frame(const State& state) override {
    for (const PodId id : std::exchange(regrouped_, {})) {
      if (const Pod* pod = state.find_pod(id); pod != nullptr && is_live(pod->state)) note_group(*pod);
    }
    ++frames_before_;
    // Not before now, since a pod that returns is forgotten and added again in one frame.
    for (const std::string& uid : std::exchange(forgotten_, {})) {
      const auto found = lives_.find(uid);
      if (found == lives_.end() || found->second.is_live) continue;
      write(found->second);
      lives_.erase(found);
    }
  }

 private:
  // A pod of which the log may yet say more.
  struct Life {
    PodIndex index = 0;
    Fate fate;
    RecordedDevices::Story devices;
    Time arrived;
    std::optional<Time> placed;
    std::optional<Time> told_to_stop;
    bool is_live = true;
    bool is_deleted = false;  // Or Rota deletes it, which is a decision and so no step.
  };

  // From then on the log is read only for what became of the window's pods.
  bool is_past_window() const { return recording_.window.to && now_ >= *recording_.window.to; }

  Life* life_of(const Pod& pod) {
    const auto found = lives_.find(pod.spec.uid);
    return found == lives_.end() ? nullptr : &found->second;
  }

  void write(Life& life) {
    devices_.finish(life.devices, life.fate);
    recording_.spool->put(life.index, life.fate);
    if (life.fate.is_in_window) ++recording_.pods;
    if (life.fate.owes_progress()) ++recording_.pods_that_owe_progress;
  }

  Cue cue(Duration after) const { return {std::max(after, Duration::zero()), frames_before_, seq_}; }

  void add_step(Deed deed) {
    if (!is_past_window()) recording_.spool->append({cue(now_ - recording_.start), std::move(deed)});
  }

  void add_step(Life& life, Time time, Deed deed) const {
    (life.placed ? life.fate.from_placement : life.fate.from_arrival)
        .push_back({cue(time - life.placed.value_or(life.arrived)), std::move(deed)});
  }

  void put(Object object) { add_step(Put{Shared(std::move(object))}); }

  void give(std::vector<CommandRequest> commands) {
    for (CommandRequest& command : commands) add_step(std::move(command));
  }

  void add_steps(std::vector<Deed> deeds) {
    for (Deed& deed : deeds) add_step(std::move(deed));
  }

  void note_config(const Configuration& config) {
    devices_.configure(config);
    put(rebuild_config_map(config, loop_.home_namespace));
  }

  void note_node(const NodeSpec& node, bool is_new) {
    if (is_past_window()) return;
    const bool was_played = !is_new && !nodes_.leaves_out(node.name);
    nodes_.note(node);
    if (!nodes_.leaves_out(node.name)) {
      add_steps(devices_.follow(node));
      put(rebuild_node(node));
    } else if (was_played) {
      add_steps(devices_.remove_node(node.name));
      add_step(Remove{Kind::Node, "", node.name});
    }
  }

  void note_node_removal(const std::string& name) {
    if (!nodes_.leaves_out(name)) add_step(Remove{Kind::Node, "", name});
    add_steps(devices_.remove_node(name));
    nodes_.forget(name);
  }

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

  void note_group(const Pod& pod) { add_steps(group_objects_.follow(pod)); }

  // An object usually goes when its work is done, and that may now be later. So only terms that a live pod has count.
  void note_terms(const PodGroup& group, const GroupTerms& terms) {
    if (group.pending == 0 && !terms.missing.empty()) return;
    for (const auto& [id, pod] : group.pods) regrouped_.insert(id);
  }

  // If it is never seen to go, it outlasts the log.
  void note_overdue(const Pod& pod) {
    if (Life* life = life_of(pod)) life->fate.conduct.grace = log_end_ - pod.terminating_since + Duration(1);
  }

  void note_doom(const Pod& pod, const Doom& doom) {
    Life* const life = life_of(pod);
    if (life == nullptr || doom.cause != Cause::Cancelled) return;
    if (const Time given = pod.app->cancellation->time; given >= recording_.start) life->fate.cancelled = given;
  }

  // The pod that created this one, which must have started.
  Life* creator_of(const Pod& pod) {
    for (const Owner& owner : *pod.spec.owners) {
      const auto found = lives_.find(owner.uid);
      if (found != lives_.end() && found->second.placed && *found->second.placed < now_) return &found->second;
    }
    return nullptr;
  }

  void note_arrival(const Pod& pod) {
    if (pod.spec.placeholder) return;
    if (Life* life = life_of(pod)) return note_return(*life);
    Life* const creator = creator_of(pod);
    if (is_past_window() && creator == nullptr) return;
    if (nodes_.leaves_out(pod.is_foreign() ? pod.node->name() : pod.spec.required_node)) {
      ++pods_left_out_;
      return;
    }
    Life life{.index = next_index_++,
              .fate = {.conduct = {.states_priority = true, .age = now_ - waiting_since(pod)},
                       .is_in_window = !is_past_window()},
              .arrived = now_};
    PodObject object = rebuild_pod(pod, loop_.scheduler_name);
    group_objects_.excuse_succeeded(object, pod);
    if (!object.priority_class.empty()) put(rebuild_priority_class(pod));
    if (!pod.is_foreign() && !pod.spec.claims->empty() && !is_past_window()) ++pods_with_claims_;
    if (pod.node != nullptr) {
      note_placement(life);
      if (keep_on(*pod.node, life.fate)) object.scheduled = pod.bound;
    }
    note_group(pod);
    recording_.spool->put(life.index, object);
    if (creator != nullptr) {
      add_step(*creator, now_, Arrive{life.index});
    } else {
      add_step(Arrive{life.index});
    }
    ++live_pods_;
    lives_.emplace(pod.spec.uid, std::move(life));
    note_devices(pod);
  }

  void note_devices(const Pod& pod) {
    Life* const life = pod.needs().devices || pod.device_plan ? life_of(pod) : nullptr;
    if (life == nullptr || !devices_.follow(pod, life->devices, life->fate)) return;
    life->fate.from_arrival.push_back({cue(now_ - life->arrived), MakeClaims{}});
  }

  void note_placement(Life& life) const {
    life.placed = now_;
    life.fate.was_placed = true;
  }

  // For a pod that came with its node. If that is left out, the pod begins to wait for another, and this is false.
  bool keep_on(const Node& node, Fate& fate) const {
    if (nodes_.leaves_out(node.name())) {
      fate.conduct.age = Duration::zero();
      return false;
    }
    fate.node_name = node.name();
    return true;
  }

  void note_change(const Pod& pod) {
    if (Life* life = life_of(pod))
      add_step(*life, now_, Change{stated_shape_of(pod), pod.spec.labels, pod.spec.run_time});
  }

  // It was Lost or Rejected, and forgotten only so as to be taken in again.
  void note_return(Life& life) {
    Fate& fate = life.fate;
    std::erase_if(fate.from_arrival, is_deletion);
    std::erase_if(fate.from_placement, is_deletion);
    life.is_deleted = fate.has_ended = false;
    life.is_live = true;
    ++live_pods_;
  }

  void note_deletion(Life& life, Time time) const {
    if (!std::exchange(life.is_deleted, true)) add_step(life, time, Delete{});
  }

  void note_forgetting(const Pod& pod) {
    Life* const life = life_of(pod);
    if (life == nullptr) return;
    note_deletion(*life, now_);
    forgotten_.push_back(pod.spec.uid);
  }

  void note_move(const State& state, const Pod& pod, const PodMoved& move) {
    Life* const life = life_of(pod);
    if (life == nullptr) return;
    Fate& fate = life->fate;
    if (move.to == PodState::Allocated && !life->placed) {
      note_placement(*life);
      if (move.cause == Cause::Adopted) keep_on(state.nodes.at(move.node), fate);
    }
    if (move.to == PodState::Pending) life->placed.reset();
    if (move.cause == Cause::NotUnderstood) fate.problem = move.detail;
    if (pod.doom) life->is_deleted = true;

    const Time time = is_holding(pod.state) ? billed_until(pod, move, now_) : now_;
    if (move.to == PodState::Terminating || move.to == PodState::Deleted) {
      if (!life->told_to_stop) life->told_to_stop = time;
      note_deletion(*life, time);
    }
    if (is_live(move.to)) return;
    life->is_live = false;
    --live_pods_;
    fate.has_ended = true;
    if (!pod.doom) fate.conduct.end = move.end;
    // The log forgets it at once. If its node returns, it arrives anew.
    if (move.to == PodState::Lost && pod.is_foreign()) fate.conduct.grace = Duration::zero();
    if (move.to == PodState::Deleted && life->placed) fate.conduct.grace = time - *life->told_to_stop;
    if (fate.cancelled) return;
    if (life->placed && (move.to == PodState::Succeeded || move.to == PodState::Failed || pod.doom)) {
      // How long a victim would have run is unknown. It must at least outlast its preemption.
      const Duration held = time - *life->placed + Duration(pod.doom ? 1 : 0);
      fate.conduct.run_for = std::max(held - kStartDelay, Duration::zero());
      fate.conduct.fails = move.to != PodState::Succeeded;
      note_limit(pod, held, fate);
    }
  }

  // For a pod that has ended after it `held` its node so long.
  void note_limit(const Pod& pod, Duration held, Fate& fate) {
    const RunTime& time = pod.spec.run_time;
    if (time.has_limit() && !time.enforced && !pod.doom && held > time.limit) fate.conduct.grace = held - time.limit;
    if (!pod.is_over_its_limit() || time.stated) return;
    if (time.restarts_always) {
      // A service ends only if the other configuration limits it too.
      fate.conduct.run_for.reset();
      fate.has_ended = false;
    } else if (fate.is_in_window) {
      ++pods_cut_short_;
    }
  }

  NodeFilter nodes_;
  StandingCommands standing_;
  GroupObjects group_objects_;
  RecordedDevices devices_;
  std::set<PodId> regrouped_;  // Those whose group or its terms changed in this frame.
  const LoopOptions& loop_;
  Time log_end_;
  Recording& recording_;
  Time now_;
  std::size_t frames_before_ = 0;
  Seq seq_ = 0;
  std::unordered_map<std::string, Life> lives_;  // By UID.
  std::vector<std::string> forgotten_;           // In this frame.
  std::unordered_map<std::string, Labels> namespaces_;
  PodIndex next_index_ = 0;
  std::size_t live_pods_ = 0;
  std::size_t pods_with_claims_ = 0;
  std::size_t pods_cut_short_ = 0;  // By their queue's limit, so how long they needed is unknown.
  std::size_t pods_left_out_ = 0;
};

}  // namespace

Recording record(const LogReader& log, const Window& window, const NodeChanges& nodes, const LoopOptions& loop,
                 Output& output) {
  const LogInfo& info = log.info();
  if (!info.first_time) throw InputError("the log holds no pod to play");
  if (window.from && *window.from > *info.last_time) fail_outside(info, *window.from);
  if (window.to && *window.to <= *info.first_time) fail_outside(info, *window.to);
  Recording recording{.window = window,
                      .start = std::max(*info.first_time, window.from.value_or(Time::min())),
                      .end = *earliest(info.last_time, window.to),
                      .added_nodes = nodes.added,
                      .spool = std::make_unique<Spool>()};
  audit::Fold fold(log, audit::first_seq_from(log, recording.start), info.last_seq, output);
  Recorder recorder(nodes, loop, *info.last_time, recording);
  recorder.start_from(fold.state());
  while (!recorder.is_complete() && fold.step(recorder)) {
  }
  recorder.finish(output);
  if (recording.pods == 0) {
    throw InputError(fmt::format("the log holds no pod to play{}", window.from || window.to ? " in that window" : ""));
  }
  return recording;
}

}  // namespace rota::what_if
