#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "engine/planner/planner.h"
#include "engine/preemption/node_search.h"
#include "engine/preemption/paper.h"
#include "engine/topology/sets.h"

namespace rota {

inline constexpr std::size_t kStepsPerPlan = 200'000;

// It is valid until the next event.
struct PreemptionPlan {
  Plan placement;
  Victims victims;               // Perhaps none, if enough is terminating.
  bool is_across_nodes = false;  // It counts on what is under way on every node, not only on its own.
};

// Works out on paper whom to preempt. It serves one lane's askers in turn, under one rule, and remembers where it
// has looked; so it must not outlive the scheduling pass.
class VictimSearch {
 public:
  VictimSearch(const Decisions& decisions, Clearance& clearance, VictimIndex& index)
      : decisions_(decisions), clearance_(clearance), index_(index) {}

  // A plan under which every asker passes every constraint and limit, and from which no victim could be left out.
  std::optional<PreemptionPlan> plan(const Group& askers, const PreemptionRight& right);
  // How many steps it has made since this was last asked.
  std::size_t take_effort() { return std::exchange(effort_.steps, 0); }

 private:
  class ClearedRoom;
  // While one domain of a required level is planned.
  struct Assigned {
    const Region* domain = nullptr;
    bool holds_all = false;  // No member may go elsewhere.
    bool admits_search = true;
  };

  // Plans each domain for the first of the sets, all of which require something, and takes the least harmful.
  std::optional<PreemptionPlan> plan_by_domain(const Group& askers, const GangSets& gang, const PreemptionRight& right);
  std::vector<const Region*> hopeful_domains(const Group& askers, const MemberSet& set, PreemptionRight right);
  // Finds each asker's victims on its node, one asker after another.
  std::optional<PreemptionPlan> plan_by_node(const Group& askers, PreemptionRight right);
  std::optional<PreemptionPlan> draft(const Group& askers, PreemptionRight& right);
  // Tries sets of victims from all nodes together. Unset if none does less harm than `to_beat`.
  std::optional<PreemptionPlan> plan_across_nodes(const Group& askers, PreemptionRight right,
                                                  const std::optional<Harm>& to_beat);
  bool may_gain_across_nodes(const Group& askers, bool has_plan);

  std::optional<NodeSearch::Found> find_room(const Pod& asker, PreemptionRight& right, const Paper& paper);
  std::optional<NodeSearch::Found> find_room_in(const Region& domain, const Pod& asker, PreemptionRight& right,
                                                const Paper& paper);
  std::optional<Chosen> victims_on(const Node& node, const Pod& asker, PreemptionRight& right, const Paper& paper,
                                   const std::optional<Harm>& hoped = std::nullopt);
  bool require_constraints(VictimChoice& choice, const Victims& candidates, const Node& node, const Pod& asker,
                           const Paper& paper);
  std::optional<Victims> candidates_for_headroom(PreemptionRight& right, const Victims& taken);
  bool add_victims_for_headroom(PreemptionPlan& plan, PreemptionRight& right);
  void spare_the_needless(PreemptionPlan& plan, PreemptionRight& right);

  bool places_all(const PreemptionPlan& plan, const Victim* but);
  Resources lacking_on_nodes(const Plan& placement);

  const Decisions& decisions_;
  Clearance& clearance_;
  VictimIndex& index_;
  std::map<std::pair<std::shared_ptr<FitClass>, const Region*>, NodeSearch> searches_;  // Null for the whole cluster.
  Assigned assigned_;
  // Set while a single pod that lacks headroom is planned. Its victims for that and for its node are chosen together.
  std::optional<Victims> for_headroom_;
  Effort effort_;
};

// Whether no victim would make room there that the asker may take.
bool is_reserved_for_another(const Node& node, const Pod& asker);

Harm harm_of_all(const Victims& victims, PreemptionRight right);

// What `request` asks for beyond `room`.
Resources beyond(const Resources& request, const Resources& room);

}  // namespace rota
