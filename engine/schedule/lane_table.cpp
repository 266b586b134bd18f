#include "engine/schedule/lane_table.h"

#include <utility>

#include "engine/model/check.h"

namespace rota {
namespace {

PassingRank passing_rank(const Ask& ask) {
  if (!ask.lane->leaf->passes_shortest_first()) return {.usual = ask.rank};
  const Duration prediction = ask.hold == Hold::Gang ? lengths_of(ask.head().run_time()).hoped : ask.lengths.hoped;
  return {ask.rank.priority, prediction, ask.rank};
}

void add_to_index(Ask& ask) {
  if (ask.lane->by_length) ask.lane->by_length->add(passing_rank(ask), ask.lengths, ask);
}

void erase_from_index(const Ask& ask) {
  if (ask.lane->by_length) ask.lane->by_length->erase(passing_rank(ask));
}

// A gang's lane has one ask, and needs none.
LengthIndex& length_index_of(Lane& lane) {
  if (!lane.by_length) {
    lane.by_length = std::make_unique<LengthIndex>();
    for (const auto& [rank, ask] : lane.asks) add_to_index(*ask);
  }
  return *lane.by_length;
}

}  // namespace

void LaneTable::seat(Ask& ask, const Tenant& tenant) {
  const bool is_gang = ask.hold == Hold::Gang;
  const AppId sole_app = is_gang ? ask.rank.app.app : tenant.sole_app;
  const bool may_serve_drivers =
      ask.is_owned_by_pod || (tenant.may_have_driver && (is_gang || sole_app == AppId::None));
  const Treatment own = ask.is_over_budget ? Treatment::Suspended
                        : ask.is_mending   ? Treatment::Mending
                                           : Treatment::Usual;
  const Treatment treatment = std::max(tenant.treatment, own);
  const auto [entry, is_new] =
      lanes_.try_emplace(Key(tenant.leaf, ask.fit.get(), ask.hold, treatment, tenant.needs_slot, may_serve_drivers,
                             sole_app, is_gang ? ask.gang : GangId::None, tenant.user, tenant.group));
  Lane& lane = entry->second;
  if (is_new) {
    const bool may_go = treatment != Treatment::Suspended &&
                        (ask.hold == Hold::None || ask.hold == Hold::Gang || ask.hold == Hold::Holder);
    lane = {.serial = ++last_serial_,
            .leaf = tenant.leaf,
            .user = tenant.leaf->users ? &tenant.leaf->users->join(tenant.user) : nullptr,
            .fit = ask.fit,
            .hold = ask.hold,
            .treatment = treatment,
            .status = may_go ? Lane::Status::Open : Lane::Status::Held,
            .sole_app = sole_app,
            .may_serve_drivers = may_serve_drivers};
    by_serial_.emplace(lane.serial, entry);
    enrol(lane, ask);
  }
  ++asks_;
  lane.shortest.lower_to(ask.lengths);
  ask.lane = &lane;
  ask.place = lane.asks.emplace_hint(lane.asks.end(), ask.rank, &ask);
  add_to_index(ask);
  if (ask.place == lane.asks.begin()) candidates_.take_back(lane);
  if ((lane.sieve != nullptr && lane.sieve->denied_by != nullptr) || lane.skipped_to) {
    open(lane);
  } else {
    relist(lane);
  }
}

void LaneTable::enrol(Lane& lane, const Ask& first) {
  Branch& leaf = *lane.leaf;
  // A gang asks for no less than one of its members, unless its quota is held for it.
  static const Resources kNothing;
  const Resources& request = first.is_mending ? kNothing : first.head().request();
  if (leaf.lanes.empty()) {
    leaves_.emplace(leaf.path, &leaf);
    leaf.least_request = request;
  } else if (!leaf.least_request.fits_in(request)) {
    leaf.least_request = least_of(leaf.least_request, request);
  }
  leaf.lanes.emplace_hint(leaf.lanes.end(), lane.serial, &lane);
}

void LaneTable::unseat(Ask& ask) {
  if (ask.lane == nullptr) return;
  Lane& lane = *ask.lane;
  erase_from_index(ask);
  if (ask.place == lane.asks.begin()) candidates_.take_back(lane);
  lane.asks.erase(ask.place);
  --asks_;
  ask.lane = nullptr;
  relist(lane);
  if (lane.asks.empty()) emptied_.push_back(lane.serial);
}

void LaneTable::rerank(Ask& ask, PodRank rank) {
  erase_from_index(ask);
  const bool advances = ask.lane->skipped_to && rank < ask.rank;
  const auto next = std::next(ask.place);
  auto node = ask.lane->asks.extract(ask.place);
  node.key() = rank;
  ask.rank = std::move(rank);
  ask.place = ask.lane->asks.insert(next, std::move(node));
  add_to_index(ask);
  if (ask.place == ask.lane->asks.begin()) candidates_.take_back(*ask.lane);
  if (advances) ask.lane->skipped_to.reset();
  relist(*ask.lane);
}

void LaneTable::relist(Lane& lane) {
  lane.front = nullptr;
  if (lane.skipped_to && !lane.asks.empty()) {
    lane.front = lane.hold == Hold::Gang ? lane.asks.begin()->second
                                         : length_index_of(lane).find(&*lane.skipped_to, nullptr, kAnyLength);
  }
  if (lane.front == nullptr) {
    lane.skipped_to.reset();
  } else if (lane.hold != Hold::Gang) {
    lane.skipped_to = passing_rank(*lane.front);
  }
  order_.relist(lane);
  candidates_.relist(lane);
  if (lane.sieve != nullptr) sieves_.follow(lane);
}

void LaneTable::drop_empty_lanes() {
  for (const std::uint64_t serial : emptied_) {
    const auto found = by_serial_.find(serial);
    if (found == by_serial_.end() || !found->second->second.asks.empty()) continue;
    Lane& lane = found->second->second;
    unpark(lane);
    sieves_.unmoor(lane);
    candidates_.restore(lane);
    if (lane.user != nullptr) lane.leaf->users->leave(*lane.user);
    lane.leaf->lanes.erase(serial);
    if (lane.leaf->lanes.empty()) leaves_.erase(lane.leaf->path);
    lanes_.erase(found->second);
    by_serial_.erase(found);
  }
  emptied_.clear();
}

void LaneTable::clear() {
  lanes_.clear();
  by_serial_.clear();
  leaves_.clear();
  asks_ = 0;
  skipping_.clear();
  sieves_.clear();
  candidates_.clear();
  parked_by_class_.clear();
  emptied_.clear();
}

void LaneTable::unpark(Lane& lane) {
  skipping_.erase(lane.serial);
  lane.skipped_to.reset();
  if (!std::exchange(lane.awaits_room, false)) return;
  const auto parking = parked_by_class_.find(lane.fit.get());
  if (parking == parked_by_class_.end()) return;
  parking->second.erase(lane.serial);
  if (parking->second.empty()) parked_by_class_.erase(parking);
}

void LaneTable::park(Lane& lane, std::optional<Mooring> mooring, const Setback& setback, const Denial* denial) {
  unpark(lane);
  lane.awaits_room = setback.lacks_nodes;
  lane.status = denial != nullptr                   ? Lane::Status::Reserved
                : setback.limit || lane.awaits_room ? Lane::Status::Lacking
                                                    : Lane::Status::Held;
  if (lane.awaits_room && lane.fit) parked_by_class_[lane.fit.get()].emplace(lane.serial, &lane);
  if (mooring) {
    sieves_.moor(lane, std::move(*mooring), setback, denial);
  } else {
    sieves_.unmoor(lane);
  }
  relist(lane);
}

void LaneTable::open(Lane& lane) {
  if (lane.treatment == Treatment::Suspended) return;
  unpark(lane);
  lane.status = Lane::Status::Open;
  relist(lane);
}

bool LaneTable::skip(Lane& lane, const Denial& denial) {
  ROTA_CHECK(lane.status == Lane::Status::Open, "a lane is denied that was not tried");
  by_order_ = holds_back_by_order() || denial.by != lane.leaf->queue ||
              (lane.user != nullptr && lane.leaf->backfill == BackfillOrder::Strict);
  if (lane.asks.size() == 1) return false;
  const Ask* denied = lane.front != nullptr ? lane.front : lane.asks.begin()->second;
  Ask* next = length_index_of(lane).find(lane.skipped_to ? &*lane.skipped_to : nullptr, denied,
                                         lane.may_serve_drivers ? kAnyLength : denial.allowance);
  if (next != nullptr) skip_to(lane, *next);
  return next != nullptr;
}

void LaneTable::order_by_length(Lane& lane) {
  by_order_ = holds_back_by_order();
  skip_to(lane, lane.hold == Hold::Gang ? *lane.asks.begin()->second
                                        : *length_index_of(lane).find(nullptr, nullptr, kAnyLength));
}

void LaneTable::skip_to(Lane& lane, Ask& ask) {
  lane.skipped_to = passing_rank(ask);
  skipping_.emplace(lane.serial, &lane);
  relist(lane);
}

void LaneTable::wake_held_back() {
  wake_all(skipping_);
  sieves_.stir_the_denied();
}

void LaneTable::wake_all(const LaneSet& lanes) {
  if (lanes.empty()) return;
  for (const auto& [serial, lane] : LaneSet(lanes)) open(*lane);
}

void LaneTable::wake(const FitClass* fit) {
  if (const auto found = parked_by_class_.find(fit); found != parked_by_class_.end()) wake_all(found->second);
}

}  // namespace rota
