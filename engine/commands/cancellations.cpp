#include "engine/commands/cancellations.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/queues/directives.h"

namespace rota {
namespace {

constexpr std::size_t kPodsCancelledPerTurn = 2048;
constexpr std::size_t kMostControllersNamed = 5;

bool is_going(const Pod& pod) { return pod.doom || pod.state == PodState::Terminating; }

}  // namespace

Cancellations::Cancellations(Journal& journal, Transitions& transitions)
    : journal_(journal), transitions_(transitions) {
  for (const auto& [id, app] : journal.state().apps) {
    if (app.cancellation && !app.pods.empty()) done_up_to_.emplace(id, PodId::None);
  }
}

void Cancellations::app_commanded(const App& app, const Queue& /*leaf_before*/) {
  if (app.cancellation && app.cancellation->seq == journal_.state().seq) done_up_to_.try_emplace(app.id);
}

bool Cancellations::carry_on() {
  std::size_t steps = 0;
  for (auto entry = done_up_to_.begin(); entry != done_up_to_.end(); entry = done_up_to_.erase(entry)) {
    const App* app = journal_.state().find_app(entry->first);
    if (app == nullptr) continue;
    for (auto next = app->pods.upper_bound(entry->second); next != app->pods.end() && is_cancelled(*next->second);
         ++next) {
      if (++steps > kPodsCancelledPerTurn) return false;
      entry->second = next->first;
      cancel(*next->second);
    }
  }
  return true;
}

void Cancellations::cancel(const Pod& pod) {
  if (pod.reserved_node != nullptr) journal_.record(ReservationSet{pod.id});
  if (is_going(pod)) return;
  if (!pod.spec.placeholder && (pod.node != nullptr || pod.is_originator())) {
    const Directive& command = *pod.app->cancellation;
    post_warning(journal_, pod, "Cancelled", "Deleting",
                 fmt::format("Deleted, since {} cancelled its application{}{}", command.user,
                             command.reason.empty() ? "" : ": ", command.reason));
  }
  transitions_.doom(pod, {.cause = Cause::Cancelled});
}

bool has_pods_to_cancel(const App& app) {
  const auto stays = [](const auto& entry) { return !is_going(*entry.second); };
  const auto first_uncancelled = app.pods.upper_bound(PodId{app.cancellation ? app.cancellation->seq : 0});
  return std::any_of(first_uncancelled, app.pods.end(), stays);
}

std::vector<std::string> warnings_of_recreation(const App& app) {
  std::vector<const Owner*> named;
  std::vector<std::string> warnings;
  for (const auto& [id, pod] : app.pods) {
    const auto controller = std::ranges::find_if(*pod->spec.owners, &Owner::controller);
    // A driver goes with its executors.
    if (pod->spec.placeholder || controller == pod->spec.owners->end() || controller->kind == "Pod") continue;
    if (std::ranges::find(named, controller->uid, &Owner::uid) != named.end()) continue;
    if (named.size() == kMostControllersNamed) {
      warnings.emplace_back("further controllers may recreate their pods too");
      break;
    }
    named.push_back(&*controller);
    warnings.push_back(fmt::format("the {} {}/{} {} recreate its pods; to stop that, delete it or whatever made it",
                                   controller->kind, pod->spec.name_space, controller->name,
                                   pod->spec.always_recreated ? "will" : "may"));
  }
  return warnings;
}

}  // namespace rota
