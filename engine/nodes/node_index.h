#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "engine/nodes/node_table.h"
#include "engine/nodes/node_tree.h"

namespace rota {

// One kind of search's hold on a lane of the tree. There are few lanes, so it gets one only after it has wasted as
// much time as clearing one takes, and may lose it again. Lanes change how fast an answer comes, never the answer.
struct LaneLease {
  std::size_t wasted = 0;  // Nodes judged in vain, that a lane would have barred.
  std::size_t number = 0;
  std::uint64_t ticket = 0;
};

// The nodes in the configured order, with what is free on each and not kept for a pod that has preempted. It catches up
// with changes only when it is searched.
class NodeIndex {
 public:
  explicit NodeIndex(const NodeTable& table);

  // Reads the order and the weights from the state's configuration.
  void configure();
  // The node is new, or what is free or kept on it has changed.
  void touch(Slot slot);
  void erase(Slot slot) { tree_.erase(slot); }
  // Searches must judge the node anew.
  void unbar(Slot slot) { tree_.unbar(slot); }
  // They must judge every node anew.
  void unbar_all() { tickets_.fill(0); }

  // Comes before each use of what follows. False if no node can have room for the request.
  bool aim_at(const Resources& request);
  void set_tags(const std::vector<std::uint64_t>& tags) { tree_.set_tags(tags); }
  // The bit of the lane, or 0 if it has none and has not earned one.
  std::uint64_t use(LaneLease& lane);
  bool precedes(Slot first, Slot second) const { return tree_.precedes(first, second); }
  Slot first(std::span<const std::uint64_t> tags, std::uint64_t lane, Judge& judge);

 private:
  static constexpr std::size_t kLanes = 64;

  bool add_columns_for(const Resources& request);
  void rebuild();
  void catch_up();
  double score(Slot slot) const;
  void read_columns(const Resources& resources, std::vector<std::int64_t>& amounts) const;

  const NodeTable& table_;
  NodeOrder order_ = NodeOrder::Fair;
  std::vector<ResourceWeight> weights_;
  std::vector<std::string> extended_;  // The columns after vcore, memory and pods: those that pods have asked for.
  NodeTree tree_;
  std::vector<Slot> touched_;
  std::vector<bool> is_touched_;
  std::vector<std::int64_t> wanted_;
  std::vector<std::int64_t> free_;

  std::uint64_t uses_ = 0;
  std::array<std::uint64_t, kLanes> tickets_{};
  std::array<std::uint64_t, kLanes> last_use_{};
};

}  // namespace rota
