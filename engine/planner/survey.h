#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/planner/cast.h"
#include "engine/planner/draft.h"

namespace rota {

// Indexes of a survey's sites, in rising order.
using SiteList = std::vector<std::uint32_t>;
// An amount of each resource that the gang asks for.
using Amounts = std::vector<Amount>;

// The nodes that could take a member, and the most that each has to give. It never understates, so what its counts
// rule out is impossible.
class Survey {
 public:
  struct Site {
    const Node* node = nullptr;
    std::vector<std::int64_t> room;
  };

  // Costs a pass over the nodes for each role. The draft must be empty.
  Survey(const State& state, const Cast& cast, Draft& draft);

  // In the order of their names.
  const std::vector<Site>& sites() const { return sites_; }
  std::int64_t nodes_read() const { return nodes_read_; }
  // By role.
  const std::vector<SiteList>& candidates() const { return candidates_; }
  const std::vector<std::int64_t>& request(std::size_t role) const { return requests_[role]; }

  // How many of the role's members there is room for.
  std::int64_t seats(std::size_t role, std::span<const std::int64_t> room) const;
  Amounts asked_by(const RoleList& roles) const;
  Amounts room_on(const SiteList& sites) const;
  // False if counting shows that the roles do not fit on these sites, of which each role has its own list.
  bool may_fit(const RoleList& roles, const std::vector<SiteList>& candidates) const;

 private:
  bool has_domains_for(const Rivalry& rivalry, const RoleList& roles, const std::vector<SiteList>& candidates) const;

  const Cast& cast_;
  std::vector<std::string> resources_;
  std::vector<std::vector<std::int64_t>> requests_;
  std::vector<Site> sites_;
  std::vector<SiteList> candidates_;
  std::int64_t nodes_read_ = 0;
};

bool is_covered(const Amounts& asked, const Amounts& room);

}  // namespace rota
