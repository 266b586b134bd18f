#include "engine/gang/member_losses.h"

#include <fmt/core.h>

#include <utility>

#include "engine/gang/originator.h"

namespace rota {

void MemberLosses::note_eviction(const Pod& pod, const std::string& reason) {
  if (pod.app != nullptr) note(*pod.app, pod, "was evicted from " + pod.node->name() + " (" + reason + ")");
}

void MemberLosses::pod_changed(const Pod& pod, const PodBefore& before) {
  if (before.app == nullptr || before.node == nullptr || before.state == PodState::Terminating) return;
  if (pod.state == PodState::Lost && pod.cause == Cause::NodeRemoved) {
    note(*before.app, pod, "was lost with its node " + before.node->name());
  } else if (pod.state == PodState::Terminating && pod.is_victim()) {
    note(*before.app, pod, "was preempted on " + before.node->name());
  }
}

void MemberLosses::note(const App& app, const Pod& pod, const std::string& fate) {
  if (pod.spec.placeholder || app.gang.phase != GangPhase::Complete) return;
  // The reason goes into an Event of the application's own namespace.
  const std::string member =
      pod.spec.name_space == app.spec->name_space ? qualified_name(pod.spec) : "a member in another namespace";
  noted_[app.id].push_back({pod.spec.task_group, member + ' ' + fate, pod.is_victim()});
}

void MemberLosses::record() {
  if (noted_.empty()) return;
  for (const auto& [id, losses] : std::exchange(noted_, {})) {
    const App* app = journal_.state().find_app(id);
    if (app != nullptr && !is_finished(app->state) && app->gang.phase == GangPhase::Complete) record(*app, losses);
  }
}

void MemberLosses::record(const App& app, const std::vector<Loss>& losses) {
  std::map<std::string_view, std::int64_t> lacking;
  for (const TaskGroup& group : app.spec->gang->groups) lacking[group.name] = group.min_member;
  for (const auto& [id, pod] : app.pods) {
    if (!pod->spec.placeholder && is_holding(pod->state) && pod->state != PodState::Terminating) {
      --lacking[pod->spec.task_group];
    }
  }
  std::size_t recorded = 0;
  for (const Loss& loss : losses) {
    // A gang that is preempted whole leaves nothing broken behind.
    if ((loss.is_preemption && app.real.staying() == 0) || lacking[loss.task_group]-- <= 0) continue;
    journal_.record(GangBroken{app.id, loss.task_group, loss.reason});
    ++recorded;
  }
  if (recorded == 0) return;
  tell_originator(
      journal_, app, true, "GangBroken",
      fmt::format("The gang of {} is broken: {}{}. Its pods that keep their nodes: {}", app.spec->id, app.gang.broken,
                  recorded > 1 ? fmt::format(", like {} more", recorded - 1) : "", app.real.staying()));
}

}  // namespace rota
