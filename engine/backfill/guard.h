#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "engine/backfill/due_search.h"

namespace rota {

// A holder, with its plan. It may be out of date until Guards::refresh().
struct Guard {
  enum class Standing : std::uint8_t {
    Fresh,
    MayBeSooner,  // Room was freed on `freed_nodes`, or in its queues.
    Doubtful,     // Anything may have changed, but the plan itself is intact.
    Broken
  };

  const Queue* leaf = nullptr;
  const Pod* pod = nullptr;  // The pod, or a gang's first member.
  Holder holder;             // As it is to be logged.
  std::vector<PodId> members;
  std::vector<const Pod*> examples;  // One member of each shape and task group.
  Resources request;
  RunTime run_time;
  bool heeds_other_pods = false;

  Prospect prospect;
  DuePlan plan;                // Without nodes if it guards only headroom.
  std::vector<NodeId> domain;  // In order, the nodes of the domains that it is planned in. Empty if it needs none.
  std::shared_ptr<const Footprint> footprint = std::make_shared<const Footprint>();

  Standing standing = Standing::Broken;
  std::vector<NodeId> freed_nodes;
  Time quiet_since;  // When a pod last ended in what it guards, or else when it became the holder.
  bool relies_on_unsure_ends = false;

  // Plans it anew, but for `booked`. False if it would not fit even once all that ends has ended.
  bool replan(Prospect::Footprints booked, std::size_t& effort);
  // Notes what a shift does to the plan. Returns whether it concerns this guard at all.
  bool absorb(const Shift& shift);
  // After shifts that were not listed.
  void absorb_everything();

  // Whether it would still fit there when it is due, if `staying` were there too.
  bool fits_beside(const Resources& staying, const Node& node) const;
  bool fits_beside(const Resources& staying, const Queue& queue) const;
  // Whether it guards a queue that this leaf is in.
  bool guards_headroom_of(const Queue& other_leaf) const;
  // When it stops guarding, unless a pod ends before then.
  Time patience_ends() const;

 private:
  void read_members(const Group& group);
  std::optional<Time> find_headroom();
  std::optional<DuePlan> find_nodes(const Group& group, Time not_before, std::size_t& effort);
  void leave_footprint();
  void note_domain();
  bool is_in_its_domain(const Node& node) const;
  bool could_use(const Node& node) const;
  void note_end(Time started, Time ended);
  Duration patience() const { return std::max(leaf->policy().patience(), holder.patience); }
  void doubt(Standing at_least) { standing = std::max(standing, at_least); }
};

}  // namespace rota
