#include "engine/schedule/queue_order.h"

#include <algorithm>
#include <functional>
#include <ranges>

#include "engine/queues/priority.h"
#include "engine/schedule/rekey.h"

namespace rota {

Branch& QueueOrder::branch_of(const Queue& queue) {
  if (Branch* known = find(queue)) return *known;
  Branch* parent = queue.parent == nullptr ? nullptr : &branch_of(*queue.parent);
  Branch& branch = branches_[&queue];
  branch.queue = &queue;
  branch.path = queue.path();
  branch.parent = parent;
  if (parent == nullptr) {
    root_ = &branch;
  } else {
    branch.depth = parent->depth + 1;
  }
  branch.backfill = queue.policy().backfill;
  read_limits(branch);
  touch(branch);
  return branch;
}

void QueueOrder::read_limits(Branch& branch) {
  const bool has_limits = !branch.queue->config->limits.empty();
  branch.limits_users = has_limits || (branch.parent != nullptr && branch.parent->limits_users);
  branch.limits_apps = has_limits || branch.queue->quota().max_applications > 0 ||
                       (branch.parent != nullptr && branch.parent->limits_apps);
}

Branch* QueueOrder::find(const Queue& queue) {
  const auto found = branches_.find(&queue);
  return found == branches_.end() ? nullptr : &found->second;
}

void QueueOrder::remove(const Queue& queue) {
  refresh();
  branches_.erase(&queue);
}

void QueueOrder::clear() {
  branches_.clear();
  stale_.clear();
  mending_.clear();
  root_ = nullptr;
}

void QueueOrder::touch(Branch& branch) {
  for (Branch* each = &branch; each->parent != nullptr && !each->stale; each = each->parent) {
    each->stale = true;
    stale_.push_back(each);
  }
}

void QueueOrder::touch_all() {
  for (auto& [queue, branch] : branches_) touch(branch);
}

void QueueOrder::relist(Lane& lane) {
  const bool open = lane.status == Lane::Status::Open && !lane.asks.empty();
  const bool by_length = open && lane.front != nullptr && lane.leaf->passes_shortest_first();
  const PodRank* rank = !open || by_length ? nullptr : lane.front != nullptr ? &lane.front->rank : &lane.rank();
  rekey(lane.leaf->open_lanes, lane.place, rank, &lane);
  rekey(lane.leaf->lanes_by_length, lane.place_by_length, by_length ? &*lane.skipped_to : nullptr, &lane);
  touch(*lane.leaf);
  if (lane.treatment != Treatment::Mending) return;
  if (open) {
    mending_.emplace(lane.serial, &lane);
  } else {
    mending_.erase(lane.serial);
  }
}

void QueueOrder::refresh() {
  // Children first, since a parent's priority and openness follow from theirs.
  if (stale_.size() > 1) std::ranges::sort(stale_, std::greater(), &Branch::depth);
  for (Branch* branch : stale_) rerank(*branch);
  stale_.clear();
}

void QueueOrder::rerank(Branch& branch) {
  branch.stale = false;
  std::optional<std::int32_t> priority = branch.priorities.highest();
  if (priority) priority = priority_outside(*branch.queue, *priority);
  branch.parent->priorities.replace(branch.priority, priority);
  branch.priority = priority;

  branch.rank = rank_of(state_, *branch.queue, branch.path, priority.value_or(kNoPriority));
  const bool open = !branch.open_lanes.empty() || !branch.lanes_by_length.empty() || !branch.open_children.empty();
  rekey(branch.parent->open_children, branch.place, open ? &branch.rank : nullptr, &branch);
}

Lane* QueueOrder::first_open() const {
  if (!mending_.empty()) {
    return std::ranges::min(mending_ | std::views::values, [](const Lane* first, const Lane* second) {
      return precedes(*first->leaf, first->rank(), *second->leaf, second->rank());
    });
  }
  for (const Branch* branch = root_; branch != nullptr;) {
    // A leaf that has become a parent serves its own applications first.
    if (!branch->open_lanes.empty()) return branch->open_lanes.begin()->second;
    if (!branch->lanes_by_length.empty()) return branch->lanes_by_length.begin()->second;
    branch = branch->open_children.empty() ? nullptr : branch->open_children.begin()->second;
  }
  return nullptr;
}

std::pair<const Branch*, const Branch*> QueueOrder::where_they_part(const Branch& first, const Branch& second) {
  const Branch* left = &first;
  const Branch* right = &second;
  while (left->depth > right->depth) left = left->parent;
  while (right->depth > left->depth) right = right->parent;
  while (left->parent != right->parent) {
    left = left->parent;
    right = right->parent;
  }
  return {left, right};
}

bool QueueOrder::precedes(const Branch& first, const PodRank& first_rank, const Branch& second,
                          const PodRank& second_rank) {
  if (&first == &second) return first_rank < second_rank;
  const auto [left, right] = where_they_part(first, second);
  return left == right ? first.depth < second.depth : left->rank < right->rank;
}

bool QueueOrder::has_better_claim(const Branch& first, const Branch& second) {
  const auto [left, right] = where_they_part(first, second);
  const auto claim = [](const QueueRank& rank) {
    return std::tuple(rank.leading_priority, rank.share, rank.trailing_priority);
  };
  return claim(left->rank) < claim(right->rank);
}

}  // namespace rota
