#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "engine/preemption/victim_index.h"
#include "engine/queues/settled_usage.h"

namespace rota {

// What one rule lets a pod, or a gang, take; and what it has taken so far, on paper. It is valid until the next event.
class PreemptionRight {
 public:
  // By how much a limit of the asker's would be passed, after the victims taken so far.
  struct Overdraft {
    const Usage* account = nullptr;
    std::string_view resource;
    Amount amount = 0;

    Amount eased_by(const Victim& victim) const;
  };

  // Unset if the rule gives the pod no right to preempt. `request` is its own, or its gang's.
  static std::optional<PreemptionRight> make(PreemptionRule rule, const Pod& asker, const Resources& request,
                                             const SettledUsage& settled, VictimIndex& index);

  PreemptionRule rule() const { return rule_; }
  // All victims are under this queue, except a DaemonSet pod's.
  const Queue& fence() const { return *fence_; }
  // Whether any leaf at all has something to give.
  bool has_any_target() const;

  // Whether the laws allow this pod to be taken, leaving guarantees and least run times aside.
  bool reaches(const Pod& pod) const;
  // False if they allow none of the leaf's victims.
  bool reaches(const Queue& leaf, const VictimIndex::Leaf& victims);
  bool reaches_priority(const Queue& leaf, std::int32_t priority) const;
  // Whether they allow the whole victim, after those taken so far.
  bool allows(const Victim& victim, const Resources& lacking = {});
  // The part of that which taking others can change. Guarantees protect `lacking`, and what the right protects.
  bool keeps_guarantees(const Victim& victim, const Resources& lacking);
  // Whether those taken so far have left every guarantee whole in these resources.
  bool has_kept_guarantees(const Resources& lacking) const;
  // Makes guarantees protect these resources from now on, as well as those in which headroom is lacking.
  void protect(const Resources& lacking) { protected_.raise_to(lacking); }

  // Puts victims that are slow to stop out of reach.
  void spare_the_slow() { spares_the_slow_ = true; }

  // Puts the minimum of that pod group out of reach.
  void spare_minimum_of(GroupId group) { spared_groups_.push_back(group); }

  // What taking it would add to the harm done so far.
  Harm harm_of(const Victim& victim) const;
  // No more than that, in any field, whichever of its group's extras are taken first.
  Harm least_harm_of(const Victim& victim) const;
  // No more of them can go together without breaking a disruption budget.
  std::int64_t most_within_budgets(const Victims& victims) const;
  Harm::Priority weigh(const Queue& leaf, std::int32_t priority) const;
  void take(const Victim& victim) { count(victim, 1); }
  void put_back(const Victim& victim) { count(victim, -1); }

  const std::vector<Overdraft>& overdrafts() const { return overdrafts_; }
  bool lacks_headroom() const;
  bool eases_headroom(const Victim& victim) const;

 private:
  struct Surplus {
    Resources left;
    Resources taken;
  };

  // What is taken of a pod group whose minimum includes the harm of its extras.
  struct Overlap {
    Harm of_extras;
    bool has_minimum = false;
  };

  PreemptionRight(PreemptionRule rule, const Pod& asker, const SettledUsage& settled, VictimIndex& index)
      : rule_(rule), asker_(&asker), settled_(&settled), index_(&index), fence_(asker.app->queue) {}

  std::int64_t left_of(const Budget& budget) const;
  void find_overdrafts(const Resources& request, const PaperUsage& paper);
  bool reaches(const Queue& leaf) const;
  bool has_target_under(const Queue& queue) const;
  // Calls visit(guaranteed, surplus) for each queue on the leaf's side that has a guarantee to keep.
  template <typename Visit>
  void visit_guarantees(const Queue& leaf, Visit visit);
  void count(const Victim& victim, int sign);

  PreemptionRule rule_;
  const Pod* asker_;
  const SettledUsage* settled_;
  VictimIndex* index_;
  const Queue* fence_;
  const Queue* entitled_ = nullptr;  // The lowest queue whose guarantee the asker relies on.
  Resources protected_;
  bool spares_the_slow_ = false;
  std::vector<GroupId> spared_groups_;
  std::vector<Overdraft> overdrafts_;
  boost::unordered_flat_map<const Queue*, Surplus> surpluses_;
  boost::unordered_flat_map<const Budget*, std::int64_t> spent_;
  boost::unordered_flat_map<GroupId, Overlap> overlaps_;
  // The last answer of weigh(). Victims in a row are mostly alike.
  mutable const Queue* weighed_leaf_ = nullptr;
  mutable Harm::Priority weight_;
};

}  // namespace rota
