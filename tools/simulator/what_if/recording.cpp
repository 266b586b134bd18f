#include "tools/simulator/what_if/recording.h"

#include <fmt/core.h>

#include <set>

#include "engine/model/overloaded.h"
#include "replay/audit/fold.h"
#include "tools/simulator/what_if/recorded_cluster.h"
#include "tools/simulator/what_if/recorded_commands.h"
#include "tools/simulator/what_if/recorded_pods.h"

namespace rota::what_if {
namespace {

// Hands each event to the part that follows its subject.
class Recorder : public EventListener {
 public:
  Recorder(const NodeChanges& nodes, const LoopOptions& loop, Time log_end, Recording& recording)
      : recording_(recording),
        timeline_(recording),
        nodes_(nodes),
        cluster_(timeline_, nodes_, devices_, loop.home_namespace),
        pods_(recording, timeline_, nodes_, devices_, groups_, loop.scheduler_name, log_end) {}

  // What exists where the recording begins.
  void start_from(const State& base) {
    cluster_.start_from(base);
    groups_.start_from(base);
    for (const Pod* pod : base.pods_in_log_order()) {
      if (is_live(pod->state)) pods_.note_arrival(*pod);
    }
    timeline_.add_all(standing_.at_start(base, timeline_.now()));
  }

  // Whether nothing later in the log can matter.
  bool is_complete() const { return timeline_.is_past_window() && !pods_.has_live_pods(); }

  void finish(Output& output) {
    nodes_.require_matches();
    pods_.finish(output);
    recording_.device_classes = devices_.classes();
  }

  void before_event(const State& state, Seq seq, const Event& event) override {
    timeline_.begin_event(state.time, seq);
    std::visit(Overloaded{
                   [&](const ConfigAccepted& each) { cluster_.note_config(*each.config); },
                   [&](const NodeAdded& each) { cluster_.note_node(each.spec, /*is_new=*/true); },
                   [&](const NodeUpdated& each) { cluster_.note_node(each.spec, /*is_new=*/false); },
                   [&](const NodeRemoved& each) { cluster_.note_node_removal(state.nodes.at(each.node).name()); },
                   [&](const AppSubmitted& each) { cluster_.note_namespace(*each.spec); },
                   [&](const AppMoved& each) {
                     if (each.to == AppState::Completing && each.deadline) {
                       recording_.completing_timeout = *each.deadline - state.time;
                     }
                   },
                   [&](const QueueDefined& each) { cluster_.note_quota(state, *each.config); },
                   [&](const PodOverdue& each) { pods_.note_overdue(state.pods.at(each.pod)); },
                   [&](const PodMoved& each) { pods_.note_move(state, state.pods.at(each.pod), each); },
                   [&](const PodForgotten& each) { pods_.note_forgetting(state.pods.at(each.pod)); },
                   [&](const PodDoomed& each) { pods_.note_doom(state.pods.at(each.pod), *each.doom); },
                   [&](const CommandGiven& each) { timeline_.add_all(requests_like(each, state)); },
                   [&](const GroupTermsSet& each) { note_terms(state.groups.at(each.group), *each.terms); },
                   [&](const PodJoined& each) { regrouped_.insert(each.pod); },
                   [&](const GroupRemoved& each) { groups_.forget(state.groups.at(each.group)); },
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
      pods_.note_arrival(pod);
      timeline_.add_all(standing_.at_arrival(pod, state.time));
    } else if (const auto* update = std::get_if<PodUpdated>(&event)) {
      const Pod& pod = state.pods.at(update->pod);
      if (!update->is_recount) pods_.note_change(pod);
      pods_.note_devices(pod);
    } else if (const auto* planned = std::get_if<DevicePlanSet>(&event)) {
      pods_.note_devices(state.pods.at(planned->pod));
    } else if (const auto* lowered = std::get_if<LimitLowered>(&event)) {
      pods_.note_change(state.pods.at(lowered->pod));
    }
  }

  void after_frame(const State& state) override {
    for (const PodId id : std::exchange(regrouped_, {})) {
      const Pod* pod = state.find_pod(id);
      if (pod != nullptr && is_live(pod->state)) timeline_.add_all(groups_.follow(*pod));
    }
    timeline_.end_frame();
    pods_.end_frame();
  }

 private:
  // An object usually goes when its work is done, and that may now be later. So only terms that a live pod has count.
  void note_terms(const PodGroup& group, const GroupTerms& terms) {
    if (group.pending == 0 && !terms.missing.empty()) return;
    for (const auto& [id, pod] : group.pods) regrouped_.insert(id);
  }

  Recording& recording_;
  Timeline timeline_;
  NodeFilter nodes_;
  RecordedDevices devices_;
  GroupObjects groups_;
  StandingCommands standing_;
  RecordedCluster cluster_;
  RecordedPods pods_;
  std::set<PodId> regrouped_;  // Those whose group or its terms changed in this frame.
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
