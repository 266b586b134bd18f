#pragma once

#include <map>
#include <memory>
#include <set>
#include <span>

#include "engine/journal/ports.h"
#include "tests/simulation/seeded/roll_call.h"

namespace rota {

// Judges each event about a pod group or a topology against `state`, which is as it was just before that event. Each
// check throws InvariantViolation.
class GroupChecks {
 public:
  explicit GroupChecks(const State& state) : state_(state) {}

  // The first event is to be judged, and the others follow it in its frame.
  void check(std::span<const Event> events);
  void end_frame();
  // After the frame that leads to it.
  void check(const Action& action) const;
  // The next frame is of another log.
  void forget();

 private:
  // Members that were allocated together.
  struct Batch {
    std::set<PodId> without_volumes;
    bool is_spoiled = false;  // One lost its place before all volumes were ready.
  };

  void check_allocation(std::span<const Event> events);
  void check_whole(const PodGroup& group, const Members& members) const;
  void check_domains(const Members& members, const Seating& seating);
  void check_slice_pins(const RankedSet& set, const Seating& seating);
  void check_holds_are_spared(const Members& members, const Seating& seating) const;
  void check_victims(const Pod& first, std::span<const Event> events);
  void check_hold_ends(const RoomHoldSet& event, std::span<const Event> events) const;
  void check_losses_are_held();
  void note_move(const PodMoved& move);

  const State& state_;
  std::set<PodId> judged_;    // As part of a decision that began earlier in the frame.
  std::set<GroupId> losses_;  // Those that have lost a member since the last allocation.
  std::map<PodId, std::shared_ptr<Batch>> batches_;
  // The slice that each rank had when its set started.
  std::map<std::pair<GroupId, std::string>, std::map<std::int64_t, std::size_t>> slices_;
};

}  // namespace rota
