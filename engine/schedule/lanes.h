#pragma once

#include <algorithm>
#include <boost/intrusive/list_hook.hpp>
#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/nodes/placer.h"
#include "engine/queues/group.h"
#include "engine/schedule/length_index.h"
#include "engine/schedule/priority_counts.h"
#include "engine/schedule/profile_index.h"
#include "engine/schedule/user_order.h"

// The parts of the Line. Only the Line and its own parts change them.

namespace rota {

struct Lane;
struct Branch;
struct Sieve;

// What, other than a limit or the nodes, decides when a Pending pod goes.
enum class Hold : std::uint8_t {
  None,
  Gang,            // It goes with all the others of its GangId.
  ForGang,         // A real pod whose gang is not complete.
  ForGroup,        // A member of a pod group that is neither picked nor an extra.
  ForPlaceholder,  // A real pod whose placeholder is being deleted.
  Holder,          // A single pod for which room is kept. It goes in its turn, like any other.
  Preempting,      // It reserves a node on which room is being made.
  BackingOff,
  Doomed
};

// What commands have made of an application, a loss of a pod group, or a spent budget of an ask.
enum class Treatment : std::uint8_t { Usual, First, Mending, Suspended };

inline bool waits_for_gang(const App& app) {
  return app.gang.phase == GangPhase::Gathering || app.state == AppState::Resuming || app.state == AppState::Failing;
}

inline bool is_owned_by_pod(const Pod& pod) {
  return std::ranges::any_of(*pod.spec.owners, [](const Owner& owner) { return owner.kind == "Pod"; });
}

// One application's Pending pods of one class, hold and length, which therefore share a fate.
struct Ask {
  std::shared_ptr<FitClass> fit;  // Null for a gang.
  Hold hold = Hold::None;
  GangId gang{};  // Set for Gang and ForGroup.
  bool is_mending = false;
  Lengths lengths;  // Zero for a gang.
  bool is_owned_by_pod = false;
  bool is_over_budget = false;
  std::size_t exemption = 0;  // See claim_to_exemption().
  std::map<PodId, const Pod*> pods;
  Lane* lane = nullptr;
  std::map<PodRank, Ask*>::iterator place;  // In its lane, if it has one.
  PodRank rank;                             // Of its first pod.

  // The waiting report's memory. The pods up to `told_up_to` have their notes. Those up to `demand_up_to`, of which
  // `demanding` are left, are called unschedulable.
  mutable PodId told_up_to{};
  mutable PodId demand_up_to{};
  mutable std::size_t demanding = 0;
  mutable bool is_reported = false;
  using Hook = boost::intrusive::list_member_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>>;
  mutable Hook in_news;

  const Pod& head() const { return *pods.begin()->second; }
};

// The asks of one leaf that the same limits and the same nodes admit. If its first pod cannot go, none of them can, so
// the lane is parked as a whole and costs nothing until a change gives it room. Only a holder tells them apart: it may
// let a later, shorter one pass.
struct Lane {
  // A Held one waits for news of its own pods.
  enum class Status : std::uint8_t { Open, Lacking, Reserved, Held };
  struct Sifted {
    PodRank rank;
    Profile profile;
    bool operator==(const Sifted&) const = default;
  };

  std::uint64_t serial = 0;
  Branch* leaf = nullptr;
  UserLanes* user = nullptr;  // Set if the leaf orders its users.
  std::shared_ptr<FitClass> fit;
  Hold hold = Hold::None;
  Treatment treatment = Treatment::Usual;
  Status status = Status::Open;
  bool awaits_room = false;  // Room that opens wakes it. A gang may await that at a limit too.
  std::map<PodRank, Ask*> asks;
  std::optional<std::map<PodRank, Lane*>::iterator> place;  // Among the open lanes of its order.

  std::optional<std::map<PodRank, Lane*>::iterator> candidate_place;

  Sieve* sieve = nullptr;        // Where it is parked, or last was.
  std::optional<Sifted> sifted;  // Its entry there, until it moves on from that rank.
  Profile::Size size{};
  Lengths shortest = kAnyLength;  // Of the asks that it has ever had.

  AppId sole_app{};                // Set if no other application may share it.
  bool may_serve_drivers = false;  // Its asks may pass a holder whatever their length.
  // While it is open and holders have denied its first asks: the next to try, and its rank.
  Ask* front = nullptr;
  std::optional<PassingRank> skipped_to;
  std::optional<std::map<PassingRank, Lane*>::iterator> place_by_length;
  std::unique_ptr<LengthIndex> by_length;  // Made when it is first needed.

  const Pod& next() const { return front != nullptr ? front->head() : head(); }
  const PodRank& rank() const { return asks.begin()->first; }
  const Pod& head() const { return asks.begin()->second->head(); }
};

// In the order in which they were made, which is no order of scheduling.
using LaneSet = std::map<std::uint64_t, Lane*>;

// A queue's place in the order.
struct Branch {
  const Queue* queue = nullptr;
  std::string path;
  Branch* parent = nullptr;
  int depth = 0;
  bool limits_users = false;  // It or an ancestor has limits for users or groups.
  bool limits_apps = false;   // It or an ancestor may limit the number of applications.

  BackfillOrder backfill{};

  PriorityCounts priorities;             // Of its applications and children that have pending pods.
  std::optional<std::int32_t> priority;  // As counted in its parent.
  QueueRank rank;
  std::optional<std::map<QueueRank, Branch*>::iterator> place;  // Among its parent's open children.
  bool stale = false;

  PastShareReader past_share;

  LaneOrder order;  // Empty if it orders its users.
  std::unique_ptr<UserOrder> users;
  std::optional<std::list<Branch*>::iterator> news_place;
  std::map<QueueRank, Branch*> open_children;  // Those with an open lane somewhere below.
  LaneSet lanes;
  Resources least_request;  // In each resource, of its lanes since it last had none.

  bool passes_shortest_first() const { return backfill == BackfillOrder::ShortestFirst; }
  // Of its own. Null if there is none.
  Lane* first_open() const { return users ? users->firsts().first_open() : order.first_open(); }
};

// The one in which the lane has its places. Its leaf's users must hear of each change.
inline LaneOrder& order_of(const Lane& lane) { return lane.user != nullptr ? lane.user->order : lane.leaf->order; }

}  // namespace rota
