#include "engine/schedule/queue_order.h"

#include <algorithm>
#include <functional>
#include <ranges>

#include "engine/projector/meters.h"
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
  if (orders_users(*queue.config)) branch.users = std::make_unique<UserOrder>(state_, queue);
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
  for (auto& [queue, branch] : branches_) {
    if (branch.users) branch.users->touch_all();
    touch(branch);
  }
}

void QueueOrder::touch_user(const App& app) {
  if (app.queue->meters == nullptr || app.queue->meters->users.empty()) return;
  Branch* leaf = find(*app.queue);
  if (leaf == nullptr || !leaf->users) return;
  leaf->users->touch(app.spec->user);
  touch(*leaf);
}

bool QueueOrder::advance_to(Time now) {
  now_ = now;
  if (!next_tick_ || now < *next_tick_) return false;
  next_tick_.reset();
  shares_move_ = false;
  for (auto& [queue, branch] : branches_) {
    if (branch.users) branch.users->touch_all();
    if (branch.priority || !branch.lanes.empty()) touch(branch);
  }
  return true;
}

void QueueOrder::await_tick(const Queue& ordering) {
  const Duration half_life = ordering.policy().fair_share->half_life;
  next_tick_ = earliest(next_tick_, last_tick(half_life, now_) + tick_of(half_life));
}

void QueueOrder::relist(Lane& lane) {
  const bool open = lane.status == Lane::Status::Open && !lane.asks.empty();
  const bool by_length = open && lane.front != nullptr && lane.leaf->passes_shortest_first();
  const PodRank* rank = !open || by_length ? nullptr : lane.front != nullptr ? &lane.front->rank : &lane.rank();
  rekey(order_of(lane).open, lane.place, rank, &lane);
  rekey(order_of(lane).by_length, lane.place_by_length, by_length ? &*lane.skipped_to : nullptr, &lane);
  if (lane.user != nullptr) lane.leaf->users->relist(*lane.user);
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

  const Queue& queue = *branch.queue;
  QueueRank rank = rank_of(queue, branch.path, priority.value_or(kNoPriority));
  if (queue.meters != nullptr && queue.meters->own.account) {
    rank.past_share = branch.past_share.read(state_, queue, "", now_);
    shares_move_ = shares_move_ || rank.past_share != branch.rank.past_share;
    if (priority || !branch.lanes.empty()) await_tick(*queue.parent);
  } else {
    rank.share = present_share(state_, queue);
  }
  branch.rank = rank;
  if (branch.users && !branch.users->empty()) {
    shares_move_ = branch.users->refresh(now_) || shares_move_;
    await_tick(queue);
  }
  const bool open = branch.first_open() != nullptr || !branch.open_children.empty();
  rekey(branch.parent->open_children, branch.place, open ? &branch.rank : nullptr, &branch);
}

Lane* QueueOrder::first_open() const {
  if (!mending_.empty()) {
    return std::ranges::min(mending_ | std::views::values, [](const Lane* first, const Lane* second) {
      return precedes(*first, first->rank(), *second, second->rank());
    });
  }
  return first_open_under(root_);
}

Lane* QueueOrder::first_open_under(const Branch* branch) {
  while (branch != nullptr) {
    // A leaf that has become a parent serves its own applications first.
    if (Lane* own = branch->first_open()) return own;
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

bool QueueOrder::precedes(const Lane& first, const PodRank& first_rank, const Lane& second,
                          const PodRank& second_rank) {
  if (first.leaf == second.leaf) {
    if (first.user == second.user) return first_rank < second_rank;
    return first.user->rank_of(first_rank) < second.user->rank_of(second_rank);
  }
  const auto [left, right] = where_they_part(*first.leaf, *second.leaf);
  return left == right ? first.leaf->depth < second.leaf->depth : left->rank < right->rank;
}

bool QueueOrder::has_better_claim(const Branch& first, const Branch& second) {
  const auto [left, right] = where_they_part(first, second);
  const auto claim = [](const QueueRank& rank) {
    return std::tuple(rank.leading_priority, rank.share, rank.past_share, rank.trailing_priority);
  };
  return claim(left->rank) < claim(right->rank);
}

}  // namespace rota
