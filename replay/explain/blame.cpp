#include "replay/explain/blame.h"

#include <algorithm>
#include <utility>

#include "engine/projector/apply.h"

namespace rota::audit {

void Blame::resume(const State& state) {
  changes_.of_shortage = true;
  after_frame(state);
}

void Blame::pause(Time time) {
  weigh(time);
  holdings_.release_all(time);
  lacks_ = {};
  lacks_by_node_.clear();
  nodes_lacking_ = {};
}

void Blame::before_event(const State& state, Seq seq, const Event& event) {
  if (const auto* move = std::get_if<PodMoved>(&event)) {
    if (const Pod* pod = state.find_pod(move->pod)) note_move(*pod, *move, seq, state.time);
  } else if (const auto* update = std::get_if<PodUpdated>(&event)) {
    if (const Pod* pod = state.find_pod(update->pod)) note_pod(*pod);
  } else if (const auto* added = std::get_if<PodAdded>(&event)) {
    note_app(added->app);
  } else if (const auto* foreign = std::get_if<ForeignPodAdded>(&event)) {
    changes_.nodes.push_back(foreign->node);
    changes_.pods.push_back(PodId{seq});
  } else if (const auto* waiting = std::get_if<WaitingSet>(&event)) {
    note_app(waiting->app);
  } else if (const auto* gang = std::get_if<GangMoved>(&event)) {
    note_app(gang->app);
  } else if (const auto* moved = std::get_if<AppMoved>(&event)) {
    note_app(moved->app);
    if (is_finished(moved->to)) changes_.ended.push_back(static_cast<Seq>(moved->app));
  } else if (const auto* command = std::get_if<CommandGiven>(&event)) {
    if (command->kind == CommandKind::Move) note_app(command->app);
  } else if (const auto* updated = std::get_if<NodeUpdated>(&event)) {
    changes_.nodes.push_back(updated->node);
  } else if (const auto* removed = std::get_if<NodeRemoved>(&event)) {
    changes_.nodes.push_back(removed->node);
  } else if (const auto* hold = std::get_if<RoomHoldSet>(&event)) {
    note_hold(state, *hold);
  } else if (const auto* picked = std::get_if<PodPicked>(&event)) {
    if (const Pod* pod = state.find_pod(picked->pod)) note_app(pod->app_id);
  } else if (std::holds_alternative<HolderSet>(event)) {
    changes_.of_shortage = true;
  } else if (std::holds_alternative<AppRegrouped>(event)) {
    changes_.of_shortage = changes_.of_everything = true;
  }
}

void Blame::note_app(AppId app) {
  if (changes_.apps.empty() || changes_.apps.back() != app) changes_.apps.push_back(app);
  if (app == app_ || std::ranges::count(lacks_.shortage().holders, app) > 0) changes_.of_shortage = true;
}

void Blame::note_pod(const Pod& pod) {
  note_app(pod.app_id);
  changes_.pods.push_back(pod.id);
  changes_.nodes.push_back(pod.node_id);
}

void Blame::note_hold(const State& state, const RoomHoldSet& set) {
  changes_.of_shortage = true;
  holding_groups_.insert(set.group);
  changes_.nodes.push_back(set.hold->node);
  const PodGroup* const group = set.hold ? nullptr : state.find_group(set.group);
  if (group == nullptr) return;
  const auto ending = std::ranges::find(group->holds, set.lost, &RoomHold::lost);
  if (ending != group->holds.end()) changes_.nodes.push_back(ending->node);
}

void Blame::note_move(const Pod& pod, const PodMoved& move, Seq seq, Time now) {
  if (is_holding(pod.state) && is_holding(move.to) && move.node == NodeId::None) return;
  note_pod(pod);
  changes_.nodes.push_back(move.node);
  if (is_holding(pod.state) && !is_holding(move.to)) {
    holdings_.release(static_cast<Seq>(pod.id), billed_until(pod, move, now));
    if (pod.is_foreign()) changes_.ended.push_back(static_cast<Seq>(pod.id));
  }
  const bool is_chosen = move.to == PodState::Allocated && move.cause == Cause::Scheduled;
  if (is_chosen && !lacks_.shortage().empty() && pod.app_id != app_ && (pod.id > first_waiter_ || pod.app->top)) {
    changes_.starts.push_back({pod.id, seq, pod.reservation == ReservationKind::Preemption, move.detail});
  }
}

void Blame::after_frame(const State& state) {
  weigh(state.time);
  if (changes_.of_shortage) follow_shortage(state);
  if (!lacks_.shortage().empty()) review_changes(state);
  for (const Seq id : changes_.ended) {
    holdings_.release(id, state.time);
    holdings_.close(id);
    overtakers_.close(AppId{id});
  }
  changes_ = {};
}

void Blame::follow_shortage(const State& state) {
  const App* const app = state.find_app(app_);
  Shortage shortage = app != nullptr ? shortage_of(state, *app, focus_) : Shortage();
  if (shortage == lacks_.shortage()) return;
  if (lacks_.shortage().empty() && !shortage.empty()) find_first_waiter(state, PodId::None);
  pause(state.time);
  lacks_ = Lacks(std::move(shortage));
  nodes_lacking_ = lacks_.under_limits() * static_cast<Amount>(state.nodes.size());
  changes_.of_everything = true;
}

void Blame::find_first_waiter(const State& state, PodId from) {
  const std::map<PodId, const Pod*>& pods = state.find_app(app_)->pods;
  const auto is_pending = [](const auto& entry) { return entry.second->state == PodState::Pending; };
  const auto found = std::find_if(pods.lower_bound(from), pods.end(), is_pending);
  first_waiter_ = focus_ != PodId::None ? focus_ : found != pods.end() ? found->first : from;
}

void Blame::review_changes(const State& state) {
  if (changes_.of_everything) {
    for (const auto& [id, node] : state.nodes) review(node, state.time);
    for (const auto& [id, app] : state.apps) review(app, state.time);
    for (const auto& [id, group] : state.groups) {
      if (!group.holds.empty()) holding_groups_.insert(id);
    }
  }
  std::ranges::sort(changes_.nodes);
  changes_.nodes.erase(std::unique(changes_.nodes.begin(), changes_.nodes.end()), changes_.nodes.end());
  for (const NodeId id : changes_.nodes) {
    if (const Node* node = state.find_node(id)) {
      review(*node, state.time);
    } else if (const auto gone = lacks_by_node_.extract(id)) {
      nodes_lacking_ -= gone.mapped();
    }
  }
  for (const PodId id : changes_.pods) {
    const Pod* const pod = state.find_pod(id);
    if (pod != nullptr && is_holding(pod->state)) holdings_.set(*pod, held_by(*pod), state.time);
  }
  for (const AppId id : changes_.apps) {
    if (const App* app = state.find_app(id)) review(*app, state.time);
  }
  review_holds(state);
  if (!changes_.starts.empty()) find_first_waiter(state, first_waiter_);
  for (const ChosenPod& start : changes_.starts) {
    const Pod* const pod = state.find_pod(start.pod);
    if (pod == nullptr || !is_holding(pod->state)) continue;
    const App& waiter = *state.find_app(app_);
    if (start.pod < first_waiter_ && !was_put_before(*pod->app, waiter)) continue;
    const bool took_slot = pod->app->started == state.time && lacks_.is_slot_held_by(*pod->app);
    if (took_slot || !held_by(*pod).empty()) overtakers_.add(state, start, waiter, focus_);
  }
}

void Blame::review(const Node& node, Time now) {
  Resources lacking = lacks_.on(node);
  Resources& known = lacks_by_node_[node.id];
  if (lacking == known && !changes_.of_everything) return;
  nodes_lacking_ += lacking - known;
  known = std::move(lacking);
  for (const Pod* pod : node.pods) holdings_.set(*pod, lacks_.held_by(*pod, known), now);
}

void Blame::review_holds(const State& state) {
  for (const GroupId id : std::exchange(holding_groups_, {})) {
    const PodGroup* const group = state.find_group(id);
    const App* const app = group != nullptr && !group->holds.empty() ? state.find_app(group->app) : nullptr;
    if (app == nullptr) {
      holdings_.release(static_cast<Seq>(id), state.time);
      continue;
    }
    holding_groups_.insert(id);
    Resources held;
    for (const RoomHold& hold : group->holds) held += lacks_.held_by(hold, *group, *app, lacks_by_node_[hold.node]);
    holdings_.set(*group, *app, std::move(held), state.time);
  }
}

void Blame::review(const App& app, Time now) {
  holdings_.set(app, lacks_.is_slot_held_by(app) ? Resources{{kApplicationSlots, 1}} : Resources(), now);
}

Resources Blame::held_by(const Pod& pod) { return lacks_.held_by(pod, lacks_by_node_[pod.node_id]); }

void Blame::weigh(Time now) {
  weights_.add(nodes_lacking_, (now - weighed_).count());
  weighed_ = now;
}

void Blame::add_to(Document& document, OtherTeams& others) {
  document.add(holdings_.table(weights_));
  document.add(overtakers_.table());
  holdings_.tell_of(others);
  overtakers_.tell_of(others);
}

}  // namespace rota::audit
