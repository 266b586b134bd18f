#include "engine/queues/headroom_walk.h"

#include <algorithm>

namespace rota {

HeadroomWalk::Grant HeadroomWalk::take(const App& app, const Resources& request, std::size_t count) {
  const std::vector<Ceiling> ceilings = ceilings_of(app);
  const bool needs_slot = !app.holds_slot() && !given_slots_.contains(app.id);
  Grant grant{count};
  for (const Ceiling& ceiling : ceilings) {
    const Taken& taken = taken_[ceiling.usage];
    if (needs_slot && ceiling.max_applications > 0 && ceiling.usage->slots + taken.slots >= ceiling.max_applications) {
      return {0, obstacle_at(ceiling, "")};
    }
    ceiling.max->for_each([&](std::string_view resource, Amount max) {
      const Amount asked = request.get(resource);
      if (asked <= 0) return;
      const Amount left = max - ceiling.usage->allocated.get(resource) - taken.resources.get(resource);
      const Amount fitting = std::max<Amount>(left, 0) / asked;
      if (fitting < static_cast<Amount>(grant.count)) {
        grant = {static_cast<std::size_t>(fitting), obstacle_at(ceiling, resource)};
      }
    });
  }
  if (grant.count == 0 || ceilings.empty()) return grant;
  if (needs_slot) given_slots_.insert(app.id);
  for (const Ceiling& ceiling : ceilings) {
    Taken& taken = taken_[ceiling.usage];
    taken.resources.add(request, static_cast<Amount>(grant.count));
    if (needs_slot) ++taken.slots;
  }
  return grant;
}

}  // namespace rota
