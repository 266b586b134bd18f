#include "tests/simulation/seeded/roll_call.h"

#include <tuple>

namespace rota {

Members members_due(const PodGroup& group) {
  RollCall roll(group);
  Members& rest = roll.waiting;
  std::ranges::sort(rest, {},
                    [](const Pod* pod) { return std::tuple(-pod->priority(), pod->spec.membership->rank, pod->id); });
  Members due;
  auto open_places = static_cast<std::int64_t>(roll.shortfall);
  for (const TaskMinimum& each : group.terms->tasks) {
    const auto is_of_task = [&each](const Pod* pod) { return pod->spec.membership->task == each.task; };
    const std::int64_t there =
        std::ranges::count_if(roll.standing, is_of_task) + std::ranges::count_if(roll.succeeded, is_of_task);
    for (std::int64_t lacking = each.minimum - there; lacking > 0 && open_places > 0; --lacking, --open_places) {
      const auto found = std::ranges::find_if(rest, is_of_task);
      if (found == rest.end()) continue;
      due.push_back(*found);
      rest.erase(found);
    }
  }
  due.insert(due.end(), rest.begin(), rest.begin() + std::min(open_places, std::ssize(rest)));
  return roll.standing.empty() && due.size() < roll.shortfall ? Members() : due;
}

}  // namespace rota
