#pragma once

#include <functional>
#include <vector>

#include "engine/topology/confines.h"

namespace rota {

// How many of a set's pods each domain inside one region has room for, and the choices that follow from that alone.
class DomainRooms {
 public:
  enum class Fit : std::uint8_t { Tightest, Roomiest };
  using Seats = std::function<std::int64_t(const Node&)>;

  // `seats` is asked once for each node that the request admits.
  DomainRooms(const DomainTree& tree, const Confines& confines, const Region& root, const Seats& seats);

  // In whole slices, for a domain that is no narrower than they are.
  std::int64_t of(const Region& region) const;
  std::int64_t unrounded(const Region& region) const { return sum(unrounded_, region); }

  // The domains of that level that have room for so many, in the order in which they are to be tried.
  std::vector<const Region*> candidates(Depth depth, std::int64_t members, Fit fit) const;
  // A node for each of so many, for which the region must have room, in rank order.
  std::vector<const Node*> fill(const Region& region, std::int64_t members) const;

 private:
  using Visit = std::function<void(const Region&, std::int64_t members)>;

  std::int64_t sum(const std::vector<std::int64_t>& totals, const Region& region) const;
  void divide(const Region& region, std::int64_t members, Depth down_to, const Visit& visit) const;

  const DomainTree& tree_;
  const Confines& confines_;
  const Region& root_;
  // Running totals over the root's nodes. A slice level's domain has all its rounded room at its first node.
  std::vector<std::int64_t> unrounded_;
  std::vector<std::int64_t> rounded_;
};

}  // namespace rota
