#include "engine/planner/domain_options.h"
#include "engine/preemption/victim_search.h"

// The part of VictimSearch that the planner asks for one node after another.

namespace rota {

// The room that victims would leave. For a gang, those that headroom calls for are added once the nodes are known.
class VictimSearch::ClearedRoom : public Room {
 public:
  ClearedRoom(VictimSearch& search, const Group& askers, PreemptionRight& right)
      : search_(search), right_(right), paper_(search.decisions_.placer, nullptr) {
    paper_.look_ahead_everywhere(search.clearance_, askers.members());
  }

  const Node* take_node(const Pod& asker, FitClass& /*fit*/) override {
    return occupy(asker, search_.find_room(asker, right_, paper_));
  }

  const Node* take_node_in(const Pod& asker, FitClass& /*fit*/, const Region& domain) override {
    return occupy(asker, search_.find_room_in(domain, asker, right_, paper_));
  }

  Resources most_room(const Pod& asker, const Node& node) override {
    if (is_reserved_for_another(node, asker)) return search_.decisions_.placer.room_for(asker, node);
    Resources room = node.available();
    for (const Pod* pod : node.pods) {
      if (is_leaving(*pod) || right_.reaches(*pod)) room += pod->request();
    }
    return room;
  }

  bool take(const Pod& asker, FitClass& fit, const Node& node) override {
    std::optional<Chosen> chosen;
    if (search_.decisions_.placer.fits(asker, fit, node)) {
      chosen.emplace();
    } else if (!is_reserved_for_another(node, asker)) {
      chosen = search_.victims_on(node, asker, right_, paper_);
    }
    if (chosen) occupy(asker, node, chosen->victims);
    return chosen.has_value();
  }

  void give_back() override {
    for (; victims_.size() > marks_.back().victims; victims_.pop_back()) right_.put_back(*victims_.back());
    paper_.forget_moves(marks_.back().moves);
    marks_.pop_back();
    // They count on choices only getting worse.
    search_.searches_.clear();
  }

  bool takes_victims() const override { return true; }

  bool admits_search() override { return search_.assigned_.admits_search; }
  DomainRule domain_rule() const override { return DomainRule::LeastHarmful; }
  const Region* assigned_domain() const override { return search_.assigned_.domain; }

  Cost cost_of_last(std::size_t members) override {
    const Victims theirs(victims_.begin() + static_cast<std::ptrdiff_t>(marks_[marks_.size() - members].victims),
                         victims_.end());
    PreemptionRight before = right_;
    for (const Victim* victim : theirs) before.put_back(*victim);
    const Harm harm = harm_of_all(theirs, std::move(before));
    return {harm.spared, harm.originators, harm.priority.first, harm.priority.second, harm.pods, harm.run_time};
  }

  Victims take_victims() { return std::move(victims_); }

 private:
  // How things stood before a member was taken.
  struct Mark {
    std::size_t victims = 0;
    std::size_t moves = 0;
  };

  const Node* occupy(const Pod& asker, const std::optional<NodeSearch::Found>& found) {
    if (found) occupy(asker, *found->node, found->victims);
    return found ? found->node : nullptr;
  }

  // A gang that goes whole leaves room on its other nodes too.
  void tell_searches_of(const Victim& victim) {
    for (auto& [key, search] : search_.searches_) {
      if (key.second == nullptr) continue;
      for (const Pod* pod : victim.pods) {
        if (key.second->contains(*pod->node)) search.reconsider(*pod->node);
      }
    }
  }

  void occupy(const Pod& asker, const Node& node, const Victims& victims) {
    marks_.push_back({victims_.size(), paper_.moves()});
    paper_.look_ahead(node, asker);
    for (const Victim* victim : victims) {
      paper_.remove(*victim);
      right_.take(*victim);
      victims_.push_back(victim);
      if (victim->pods.size() > 1) tell_searches_of(*victim);
    }
    paper_.note_moved(asker);
  }

  VictimSearch& search_;
  PreemptionRight& right_;
  Paper paper_;
  Victims victims_;
  std::vector<Mark> marks_;
};

std::vector<const Region*> VictimSearch::hopeful_domains(const Group& askers, const MemberSet& set,
                                                         PreemptionRight right) {
  ClearedRoom room(*this, askers, right);
  effort_.steps += set.bounds().nodes.size();
  return DomainOptions(decisions_.placer, room, set, set.bounds()).for_set(set.confines.required);
}

std::optional<PreemptionPlan> VictimSearch::draft(const Group& askers, PreemptionRight& right) {
  ClearedRoom room(*this, askers, right);
  Planned planned = plan_group(decisions_, askers, room);
  if (std::holds_alternative<Setback>(planned)) return std::nullopt;
  return PreemptionPlan{std::get<Plan>(std::move(planned)), room.take_victims()};
}

}  // namespace rota
