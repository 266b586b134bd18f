#include "engine/queues/pod_groups.h"

#include <fmt/core.h>

#include <map>
#include <tuple>

namespace rota {
namespace {

bool is_candidate(const Pod& pod) { return pod.state == PodState::Pending && !pod.doom; }
bool stands(const Pod& pod) { return is_standing(pod.state); }
bool has_succeeded(const Pod& pod) { return pod.state == PodState::Succeeded; }
bool counts_for_minimum(const Pod& pod) { return stands(pod) || has_succeeded(pod); }
bool falls_with_the_rest(const Pod& pod) { return std::ranges::binary_search(pod.group->withheld, pod.id); }

std::vector<const Pod*> members_that(const PodGroup& group, bool (*wanted)(const Pod&)) {
  std::vector<const Pod*> members;
  for (const auto& [id, pod] : group.pods) {
    if (wanted(*pod)) members.push_back(pod);
  }
  return members;
}

std::map<std::string_view, std::int64_t> lacking_by_task(const PodGroup& group, bool (*counts)(const Pod&)) {
  std::map<std::string_view, std::int64_t> lacking;
  for (const TaskMinimum& each : group.terms->tasks) lacking[each.task] = each.minimum;
  if (lacking.empty()) return lacking;
  for (const Pod* pod : members_that(group, counts)) {
    if (const auto task = lacking.find(pod->spec.membership->task); task != lacking.end()) --task->second;
  }
  return lacking;
}

}  // namespace

bool is_bind_withheld(const Pod& pod) {
  if (pod.group == nullptr || pod.group->withheld.empty() || pod.state != PodState::Allocated) return false;
  return (pod.pick == Pick::None && pod.allocated >= pod.group->picked_since) || falls_with_the_rest(pod);
}

bool is_free_to_go(const Pod& pod) {
  if (pod.app->queue == nullptr) return false;
  if (pod.group == nullptr) return true;
  const PodGroup& group = *pod.group;
  if (pod.pick == Pick::None) return admits_extras(group);
  if (!group.terms->is_usable() || !group.withheld.empty()) return false;
  return pod.pick == Pick::ToStart ? group.standing == 0 && group.picked == shortfall_of(group)
                                   : group.standing > 0 && group.picked <= shortfall_of(group);
}

bool is_picked_before(const Pod& first, const Pod& second) {
  return std::tuple(second.priority(), first.spec.membership->rank, first.id) <
         std::tuple(first.priority(), second.spec.membership->rank, second.id);
}

std::vector<const Pod*> choose_members(const PodGroup& group, std::vector<const Pod*> candidates, std::int64_t count,
                                       bool (*counts)(const Pod&)) {
  const auto in_order = [](const Pod* first, const Pod* second) { return is_picked_before(*first, *second); };
  std::ranges::sort(candidates, in_order);
  std::map<std::string_view, std::int64_t> lacking = lacking_by_task(group, counts);
  // The places that a task lacks are kept for it, even if it has no candidate.
  std::int64_t open_to_all = count;
  for (const auto& [task, members] : lacking) open_to_all -= std::max<std::int64_t>(members, 0);
  std::vector<const Pod*> chosen;
  for (const Pod* pod : candidates) {
    const auto task = lacking.find(pod->spec.membership->task);
    const bool has_place = (task != lacking.end() && task->second-- > 0) || open_to_all-- > 0;
    if (has_place && std::ssize(chosen) < count) chosen.push_back(pod);
  }
  return chosen;
}

std::vector<const Pod*> members_to_pick(const PodGroup& group) {
  const std::int64_t shortfall = shortfall_of(group);
  const bool has_enough = group.standing > 0 || group.live >= shortfall;
  if (!group.terms->is_usable() || !group.withheld.empty() || shortfall == 0 || !has_enough) return {};
  std::vector<const Pod*> picked =
      choose_members(group, members_that(group, is_candidate), shortfall, counts_for_minimum);
  if (group.standing == 0 && std::ssize(picked) < shortfall) return {};
  std::ranges::sort(picked, {}, &Pod::id);
  return picked;
}

std::string describe_missing_members(const PodGroup& group) {
  const auto is_present = [](const Pod& pod) { return is_candidate(pod) || counts_for_minimum(pod); };
  const std::int64_t present = std::ssize(members_that(group, is_present));
  if (present >= group.terms->minimum) {
    const std::map<std::string_view, std::int64_t> lacking = lacking_by_task(group, is_present);
    for (const auto& [task, minimum] : group.terms->tasks) {
      if (lacking.at(task) <= 0) continue;
      return fmt::format("{} has {} of the {} members of its task {}", qualified_name(*group.spec),
                         minimum - lacking.at(task), minimum, task);
    }
  }
  return fmt::format("{} has {} of its {} members", qualified_name(*group.spec), present, group.terms->minimum);
}

std::vector<const Pod*> standing_extras(const PodGroup& group) {
  std::int64_t needed = group.is_given_up ? 0 : std::max<std::int64_t>(group.terms->minimum - group.succeeded, 0);
  if (group.standing <= needed || !group.terms->is_usable()) return {};
  std::vector<const Pod*> standing = members_that(group, stands);
  const auto inseparable = std::erase_if(standing, [](const Pod* pod) { return falls_with_the_rest(*pod); });
  needed = std::max<std::int64_t>(needed - static_cast<std::int64_t>(inseparable), 0);
  const std::size_t extras = standing.size() - static_cast<std::size_t>(needed);
  const auto is_counted = [](const Pod& pod) {
    return has_succeeded(pod) || (stands(pod) && falls_with_the_rest(pod));
  };
  std::vector<const Pod*> core = choose_members(group, standing, needed, is_counted);
  std::ranges::sort(core, {}, &Pod::id);
  std::erase_if(standing, [&core](const Pod* pod) { return std::ranges::binary_search(core, pod->id, {}, &Pod::id); });
  std::ranges::sort(standing, [](const Pod* first, const Pod* second) { return is_picked_before(*second, *first); });
  // Where a task has too few, others make up the minimum.
  standing.resize(extras);
  return standing;
}

const Pod* oldest_live_member(const PodGroup& group) {
  const auto found = std::ranges::find_if(group.pods, [](const auto& entry) { return is_live(entry.second->state); });
  return found == group.pods.end() ? nullptr : found->second;
}

void release_reservations(Journal& journal, const PodGroup& group) {
  for (const auto& [id, pod] : group.pods) {
    if (pod->reserved_node != nullptr) journal.record(ReservationSet{id});
  }
}

}  // namespace rota
