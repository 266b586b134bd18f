#pragma once

#include <unordered_map>
#include <vector>

#include "engine/schedule/lanes.h"

namespace rota {

// Keeps each queue's children, and each leaf's open lanes, in the order of scheduling.
class QueueOrder {
 public:
  explicit QueueOrder(const State& state) : state_(state) {}

  // Made on first use.
  Branch& branch_of(const Queue& queue);
  Branch* find(const Queue& queue);
  // The queue has no lanes or children left.
  void remove(const Queue& queue);
  void clear();

  // Says that the branch's usage or priority may have changed, and so its ancestors'.
  void touch(Branch& branch);
  void touch_all();
  // Says that its user's usage may have changed.
  void touch_user(const App& app);
  // Puts the lane where its status and its first pod now place it.
  void relist(Lane& lane);
  // Time never goes back. Returns whether a tick has come for a queue or user that waits, which it then touches.
  bool advance_to(Time now);
  // Unset if none waits, or if the last tick and all since have changed no past share.
  std::optional<Time> next_tick() const { return shares_move_ ? next_tick_ : std::nullopt; }
  // Reorders what was touched.
  void refresh();

  // Null if every lane is parked.
  Lane* first_open() const;
  // The same within a subtree, with no regard to broken groups.
  static Lane* first_open_under(const Branch* branch);
  // Whether a pod of the first lane and rank goes before one of the second, as things stand.
  static bool precedes(const Lane& first, const PodRank& first_rank, const Lane& second, const PodRank& second_rank);
  // After a dynamic queue's quota has changed.
  static void read_limits(Branch& branch);

  // Whether it comes first by priority or share, and not merely by what breaks a tie.
  static bool has_better_claim(const Branch& first, const Branch& second);

 private:
  // Their ancestors that are siblings; the same one twice if one queue is within the other.
  static std::pair<const Branch*, const Branch*> where_they_part(const Branch& first, const Branch& second);
  void rerank(Branch& branch);
  void await_tick(const Queue& ordering);

  const State& state_;
  std::unordered_map<const Queue*, Branch> branches_;
  Branch* root_ = nullptr;
  std::vector<Branch*> stale_;
  Time now_;
  std::optional<Time> next_tick_;
  bool shares_move_ = false;
  LaneSet mending_;  // The open lanes of broken groups, which go before all others.
};

}  // namespace rota
