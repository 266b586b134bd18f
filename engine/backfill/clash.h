#pragma once

#include <set>
#include <span>
#include <string_view>
#include <utility>

#include "engine/backfill/guard.h"

namespace rota {

// Where some work could keep a holder off its planned nodes by a constraint, whatever room it leaves. It errs towards
// yes. It is valid until the next event.
class Clash {
 public:
  // `work` has one pod of each kind.
  Clash(const Guard& guard, std::span<const Pod* const> work, const State& state);

  bool is_possible() const { return on_same_node_ || anywhere_ || !keys_.empty() || !rationed_.empty(); }
  bool is_possible_on(const Node& node) const;

 private:
  void compare(const Pod& holder, const Pod& other);
  void compare_devices(Placer& placer, const Pod& holder, const Pod& other);

  const Footprint& footprint_;
  bool on_same_node_ = false;
  bool anywhere_ = false;
  std::set<std::string> rationed_;  // Counted names, under a quota that both have.
  std::set<std::string_view> keys_;
  std::set<std::pair<std::string_view, std::string_view>> domains_;  // Those of the planned nodes, for each key.
};

}  // namespace rota
