#include "engine/schedule/user_order.h"

#include <utility>

#include "engine/schedule/rekey.h"

namespace rota {
namespace {

UserRank place_of(const UserLanes& lanes, const PodRank& rank) { return lanes.rank_of(rank); }

UserRank place_of(const UserLanes& lanes, const PassingRank& rank) {
  return {rank.priority, rank.prediction, share_rank(rank.usual.app, lanes.share), rank.usual};
}

template <typename Rank>
void list_first(const UserLanes& lanes, const std::map<Rank, Lane*>& own, std::map<UserRank, Lane*>& firsts,
                UserLanes::Place& place) {
  if (own.empty()) return rekey(firsts, place, nullptr, nullptr);
  const auto& [rank, lane] = *own.begin();
  const UserRank key = place_of(lanes, rank);
  rekey(firsts, place, &key, lane);
  if (place) (*place)->second = lane;
}

}  // namespace

UserLanes& UserOrder::join(const std::string& user) {
  UserLanes& lanes = users_[user];
  if (lanes.lanes++ == 0) {
    lanes.user = user;
    touch(lanes);
  }
  return lanes;
}

void UserOrder::leave(UserLanes& lanes) {
  if (--lanes.lanes > 0) return;
  if (lanes.stale) std::erase(stale_, &lanes);
  users_.erase(users_.find(lanes.user));
}

void UserOrder::relist(UserLanes& lanes) {
  list_first(lanes, lanes.order.open, firsts_.open, lanes.open_place);
  list_first(lanes, lanes.order.by_length, firsts_.by_length, lanes.place_by_length);
  list_first(lanes, lanes.order.candidates, firsts_.candidates, lanes.candidate_place);
}

void UserOrder::touch(UserLanes& lanes) {
  if (!std::exchange(lanes.stale, true)) stale_.push_back(&lanes);
}

void UserOrder::touch(std::string_view user) {
  if (const auto found = users_.find(user); found != users_.end()) touch(found->second);
}

void UserOrder::touch_all() {
  for (auto& [user, lanes] : users_) touch(lanes);
}

bool UserOrder::refresh(Time now) {
  bool has_changed = false;
  for (UserLanes* lanes : stale_) {
    lanes->stale = false;
    const PastShare share = lanes->reader.read(state_, leaf_, lanes->user, now);
    if (std::exchange(lanes->share, share) == share) continue;
    has_changed = true;
    relist(*lanes);
  }
  stale_.clear();
  return has_changed;
}

}  // namespace rota
