#include "replay/verify/against_dump.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <unordered_map>
#include <unordered_set>

namespace rota {
namespace {

constexpr std::string_view kAbsent = "absent";

// The state that one of our pods has once the log has taken the object in.
PodState state_of(const PodObject& pod) {
  if (has_ended(pod)) return pod.phase == PodPhase::Succeeded ? PodState::Succeeded : PodState::Failed;
  if (pod.node_name.empty()) return pod.meta.deleting ? PodState::Deleted : PodState::Pending;
  if (pod.meta.deleting) return PodState::Terminating;
  return pod.phase == PodPhase::Running ? PodState::Running : PodState::Bound;
}

using SchedulerNames = std::unordered_set<std::string_view>;

// The log does not have the names of --also-serve. It shows whether it took the latest pod of each name for its own.
SchedulerNames names_served(const State& state, const std::vector<PodObject>& dump) {
  std::unordered_map<std::string_view, const Pod*> latest;
  for (const PodObject& pod : dump) {
    const Pod* logged = state.find_pod(pod.meta.uid);
    if (logged == nullptr) continue;
    const Pod*& known = latest[pod.scheduler_name];
    if (known == nullptr || known->id < logged->id) known = logged;
  }
  SchedulerNames served{state.scheduler.scheduler_name};
  for (const auto& [name, pod] : latest) {
    if (!pod->is_foreign()) served.insert(name);
  }
  return served;
}

bool should_be_in_log(const State& state, const SchedulerNames& served, const PodObject& pod) {
  if (!is_live(state_of(pod))) return false;
  if (!pod.node_name.empty()) return state.find_node(pod.node_name) != nullptr;
  return served.contains(pod.scheduler_name) && !pod.gated;
}

bool states_agree(const Pod& logged, const PodObject& pod) {
  const PodState seen = state_of(pod);
  if (logged.state == seen) return true;
  // Other schedulers' pods are tracked only for the room that they take.
  if (logged.is_foreign() && is_live(logged.state)) return is_holding(seen);
  switch (logged.state) {
    case PodState::Allocated:
      return seen == PodState::Pending;
    case PodState::Rejected:
      return !is_holding(seen);
    case PodState::Deleted:
    case PodState::Lost:
      return !is_live(seen);
    default:
      return false;
  }
}

std::string place(PodState state, std::string_view node) {
  return node.empty() ? std::string(name_of(state)) : fmt::format("{} on {}", name_of(state), node);
}

std::string_view node_of(const Pod& pod) { return pod.node != nullptr ? std::string_view(pod.node->name()) : ""; }

std::optional<Disagreement> compare(const State& state, const SchedulerNames& served, const PodObject& pod) {
  Disagreement found{.pod = pod.meta.name_space + '/' + pod.meta.name,
                     .uid = pod.meta.uid,
                     .in_log = std::string(kAbsent),
                     .in_dump = place(state_of(pod), pod.node_name)};
  const Pod* logged = state.find_pod(pod.meta.uid);
  if (logged == nullptr) return should_be_in_log(state, served, pod) ? std::optional(found) : std::nullopt;

  // A pod stays Lost for as long as its node is gone.
  if (logged->state == PodState::Lost && !should_be_in_log(state, served, pod)) return std::nullopt;
  found.in_log = place(logged->state, node_of(*logged));
  if (!states_agree(*logged, pod)) return found;
  if (!is_live(logged->state)) return std::nullopt;
  if (!pod.node_name.empty() && pod.node_name != node_of(*logged)) return found;
  // A dump does not show what the pod's claims cost, or its models.
  const Resources stated = logged->request() - logged->needs().devices->counted;
  if (stated == pod.shape->request) return std::nullopt;
  found.in_log += ", " + format_resources(stated);
  found.in_dump += ", " + format_resources(pod.shape->request);
  return found;
}

}  // namespace

std::vector<Disagreement> compare_with_dump(const State& state, const std::vector<PodObject>& dump) {
  const SchedulerNames served = names_served(state, dump);
  std::vector<Disagreement> found;
  std::unordered_set<std::string_view> dumped;
  for (const PodObject& pod : dump) {
    dumped.insert(pod.meta.uid);
    if (std::optional<Disagreement> differs = compare(state, served, pod)) found.push_back(std::move(*differs));
  }
  for (const auto& [id, pod] : state.pods) {
    if (!is_live(pod.state) || dumped.contains(pod.spec.uid)) continue;
    found.push_back({qualified_name(pod.spec), pod.spec.uid, place(pod.state, node_of(pod)), std::string(kAbsent)});
  }
  std::ranges::sort(found, {}, [](const Disagreement& each) { return std::tie(each.pod, each.uid); });
  return found;
}

}  // namespace rota
