#pragma once

#include <map>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "engine/schedule/candidates.h"
#include "engine/schedule/queue_order.h"
#include "engine/schedule/sieves.h"

namespace rota {

// Owns the lanes, and parks and wakes them.
class LaneTable {
 public:
  LaneTable(QueueOrder& order, Candidates& candidates, Sieves& sieves)
      : order_(order), candidates_(candidates), sieves_(sieves) {}

  // What, besides its class and hold, decides the lane of an application's ask.
  struct Tenant {
    Branch* leaf = nullptr;
    std::string user;  // These are left unset where no limit, share or budget tells them apart.
    std::string group;
    Treatment treatment = Treatment::Usual;
    bool needs_slot = false;
    bool may_have_driver = false;
    // Set for an application with many asks and one driver for all. A holder that denies one then denies its like.
    AppId sole_app{};
    bool operator==(const Tenant&) const = default;
  };

  // Puts the ask in its lane, at its rank. It must not be in one.
  void seat(Ask& ask, const Tenant& tenant);
  void unseat(Ask& ask);
  // Moves it within its lane.
  void rerank(Ask& ask, PodRank rank);
  // Until then an empty lane is kept, and with it the knowledge that it is parked.
  void drop_empty_lanes();
  void clear();

  // Without a mooring, only open() or news of its class wakes it.
  void park(Lane& lane, std::optional<Mooring> mooring, const Setback& setback, const Denial* denial = nullptr);
  void open(Lane& lane);
  void wake(const FitClass* fit);

  // A holder has denied the lane's next ask. The lane goes on with one that is within the allowance. False if there is
  // none, and then it must be parked.
  bool skip(Lane& lane, const Denial& denial);
  // Has the lane tried after the others of its leaf, and its shortest ask first.
  void order_by_length(Lane& lane);
  void wake_held_back();
  bool holds_lanes_back() const { return !skipping_.empty() || sieves_.has_denied(); }
  // Whether one of them was denied by another leaf's holder, or by a strict one of a leaf that orders its users.
  bool holds_back_by_order() const { return holds_lanes_back() && by_order_; }

  // Those that have lanes, by path.
  using Leaves = std::map<std::string_view, const Branch*>;
  const Leaves& leaves() const { return leaves_; }
  std::size_t asks() const { return asks_; }

 private:
  // The pointers only tell lanes apart; nothing walks this order.
  using Key =
      std::tuple<const Branch*, const FitClass*, Hold, Treatment, bool, bool, AppId, GangId, std::string, std::string>;
  using Lanes = std::map<Key, Lane>;

  void enrol(Lane& lane, const Ask& first);
  void unpark(Lane& lane);
  void relist(Lane& lane);
  void skip_to(Lane& lane, Ask& ask);
  void wake_all(const LaneSet& lanes);

  QueueOrder& order_;
  Candidates& candidates_;
  Sieves& sieves_;
  Lanes lanes_;
  std::unordered_map<std::uint64_t, Lanes::iterator> by_serial_;
  std::uint64_t last_serial_ = 0;
  Leaves leaves_;
  std::size_t asks_ = 0;
  LaneSet skipping_;
  bool by_order_ = false;
  std::unordered_map<const FitClass*, LaneSet> parked_by_class_;
  std::vector<std::uint64_t> emptied_;
};

}  // namespace rota
