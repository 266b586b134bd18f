#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/schedule/length_index.h"
#include "engine/schedule/past_share_reader.h"

namespace rota {

struct Lane;

template <typename Rank, typename RankByLength>
struct RankedLanes {
  std::map<Rank, Lane*> open;
  std::map<RankByLength, Lane*> by_length;  // Open too, and tried after those, where the shortest goes first.
  std::map<Rank, Lane*> candidates;         // For becoming the holder.

  // Each is null if there is none; the second also if an open lane comes before it.
  Lane* first_open() const {
    if (!open.empty()) return open.begin()->second;
    return by_length.empty() ? nullptr : by_length.begin()->second;
  }
  Lane* first_candidate() const {
    if (candidates.empty()) return nullptr;
    const auto& [rank, lane] = *candidates.begin();
    return open.empty() || rank < open.begin()->first ? lane : nullptr;
  }
};

// Lanes in the order of their first pods: those of a leaf, or of one user in a leaf that orders its users.
using LaneOrder = RankedLanes<PodRank, PassingRank>;

// A place among the first lanes of a leaf's users. The first two are as in PassingRank.
struct UserRank {
  std::int64_t priority = 0;
  Duration prediction{};
  ShareRank share;
  PodRank usual;
  std::partial_ordering operator<=>(const UserRank&) const = default;
};

struct UserLanes {
  using Place = std::optional<std::map<UserRank, Lane*>::iterator>;

  std::string user;
  std::size_t lanes = 0;
  LaneOrder order;
  PastShareReader reader;
  PastShare share;
  bool stale = false;
  Place open_place;
  Place place_by_length;
  Place candidate_place;

  UserRank rank_of(const PodRank& rank) const { return {.share = share_rank(rank.app, share), .usual = rank}; }
};

// Orders a leaf's lanes by their users' past shares. A share moves with every allocation, so it is no part of an ask's
// rank: each user's lanes keep their order, and only the first of them has a place among the other users'.
class UserOrder {
 public:
  UserOrder(const State& state, const Queue& leaf) : state_(state), leaf_(leaf) {}

  // For a new lane, and for one that is in no order any more.
  UserLanes& join(const std::string& user);
  void leave(UserLanes& lanes);
  // After the user's order has changed.
  void relist(UserLanes& lanes);

  // Their shares may have changed.
  void touch(std::string_view user);
  void touch_all();
  // Reads those. Returns whether one has.
  bool refresh(Time now);

  bool empty() const { return users_.empty(); }
  const RankedLanes<UserRank, UserRank>& firsts() const { return firsts_; }

 private:
  void touch(UserLanes& lanes);

  const State& state_;
  const Queue& leaf_;
  ByName<UserLanes> users_;
  std::vector<UserLanes*> stale_;
  RankedLanes<UserRank, UserRank> firsts_;
};

}  // namespace rota
