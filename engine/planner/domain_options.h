#pragma once

#include <map>
#include <span>
#include <vector>

#include "engine/planner/planner.h"
#include "engine/topology/domain_rooms.h"
#include "engine/topology/sets.h"

namespace rota {

// The domains in which a set or one of its slices may fit. Its counts never understate the room, so the others need
// not be tried.
class DomainOptions {
 public:
  // Nothing may be taken in the room. It costs a pass over the nodes within `bounds` for each shape.
  DomainOptions(Placer& placer, Room& room, const MemberSet& set, const Region& bounds);

  const MemberSet& set() const { return set_; }
  const Region& bounds() const { return bounds_; }
  // Of that level, by path.
  std::vector<const Region*> for_set(Depth depth) const;
  // Inside the set's domain, and beside the slices that are counted in. They are by path.
  std::vector<const Region*> for_slice(const Slice& slice, const Region& domain) const;
  // Counts a slice in for a `sign` of 1, and out for -1.
  void count(const Slice& slice, const Region& domain, int sign);

 private:
  using Counts = std::map<ShapeId, std::int64_t>;

  Counts counts_of(std::span<const Pod* const> members) const;

  const MemberSet& set_;
  const Region& bounds_;
  std::map<ShapeId, DomainRooms> rooms_;
  std::map<std::pair<const Region*, ShapeId>, std::int64_t> loads_;
};

}  // namespace rota
