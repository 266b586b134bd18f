#pragma once

#include <map>
#include <optional>
#include <set>
#include <unordered_map>
#include <vector>

#include "engine/planner/decisions.h"
#include "engine/preemption/victims.h"
#include "engine/schedule/priority_counts.h"

namespace rota {

// Every possible victim, by leaf, the least harmful first. It is built at the first refresh(), then follows each
// change, and is dropped once that has cost as much as building it again would. A Victim is valid until the next event.
class VictimIndex {
 public:
  // A victim's place. No plan that has it does less harm than `harm`, or as much on a node before `node`.
  struct Rank {
    Harm harm;
    const Node* node = nullptr;
    PodId newest{};
    bool operator<(const Rank& other) const;
  };
  using Order = std::map<Rank, Victim>;
  struct Leaf {
    Order order;
    Resources holders;  // For each resource, how many of the victims hold some.
    PriorityCounts priorities;
  };

  explicit VictimIndex(const Decisions& decisions)
      : decisions_(decisions), budgets_(decisions.state, decisions.catalog) {}

  // Must be called between an event and any of the next two.
  void refresh();
  // Of the queue's own applications. Null if there are none.
  const Leaf* find(const Queue& queue) const;
  // Each pod on the node that can be preempted, in log order, with its victim.
  using Residents = boost::container::small_vector<std::pair<const Pod*, const Victim*>, 32>;
  Residents victims_on(const Node& node) const;

  // A pod group's minimum takes its extras along. Those that are added come last.
  Victims with_extras(Victims victims) const;

  const DeviceKeeper& devices() const { return decisions_.devices; }

  // Changes whenever a victim comes or goes.
  std::uint64_t version() const { return version_; }

  // Whether it has run for long enough. If not, the time when it will have is remembered.
  bool is_ripe(const Victim& victim);
  std::optional<Time> take_next_ripe() { return std::exchange(next_ripe_, std::nullopt); }

  // As the Observer's functions of these names.
  void pod_changed(const Pod& pod, const PodBefore& before);
  void group_changed(GroupId group);
  void catalog_changed(Kind kind, std::string_view key);
  void clear();

 private:
  struct Place {
    const Queue* leaf = nullptr;
    Order::iterator entry;
  };
  struct Covered {
    bool spent = false;       // As the ranks have it.
    std::set<PodId> victims;  // The newest pod of each.
  };

  void enter(const Pod& pod);
  void enter_group(const PodGroup& group);
  void insert(Victim victim);
  // Takes out the victim that the pod is part of, until the next refresh().
  void withdraw(PodId pod);

  const Decisions& decisions_;
  DisruptionBudgets budgets_;
  bool built_ = false;
  std::uint64_t version_ = 0;
  std::size_t unused_for_ = 0;  // Changes since the last refresh().
  std::unordered_map<const Queue*, Leaf> leaves_;
  boost::unordered_flat_map<PodId, Place> places_;
  std::unordered_map<const Budget*, Covered> covered_;
  std::unordered_map<GroupId, std::vector<PodId>> of_groups_;  // One pod of each victim.
  std::vector<PodId> stale_;
  std::optional<Time> next_ripe_;
};

}  // namespace rota
