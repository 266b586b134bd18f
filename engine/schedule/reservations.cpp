#include "engine/schedule/reservations.h"

#include <algorithm>
#include <utility>

#include "engine/model/check.h"
#include "engine/planner/free_room.h"
#include "engine/queues/budget_holds.h"
#include "engine/queues/pod_groups.h"

namespace rota {
namespace {

bool won_by_preemption(const Pod& pod) {
  return pod.reserved_node != nullptr && pod.reservation == ReservationKind::Preemption;
}

Resources leaving_from(const Node& node) {
  Resources leaving;
  for (const Pod* pod : node.pods) {
    if (is_leaving(*pod)) leaving += pod->request();
  }
  return leaving;
}

// Whether the node would have room for `request` with all batch work gone: net of foreign and DaemonSet pods.
bool could_ever_hold(const Node& node, const Resources& request) {
  Resources room = node.spec.allocatable - node.occupied;
  if (!request.fits_in(room)) return false;
  for (const Pod* pod : node.pods) {
    if (!pod->is_foreign() && !pod->spec.required_node.empty()) room -= pod->request();
  }
  return request.fits_in(room);
}

}  // namespace

Reservations::Reservations(const Decisions& decisions, const Wakeups& wakeups)
    : decisions_(decisions), node_review_(wakeups, {Change::RoomOpened}) {
  for (const auto& [id, node] : decisions.state.nodes) {
    for (const Pod* pod : node.reserved) track(*pod);
    for (const Pod* pod : node.pods) {
      if (is_leaving(*pod)) leaving_.emplace(pod->id, pod);
    }
  }
}

void Reservations::Waiters::add(const Pod& pod) {
  if (is_gang_member(pod)) {
    gangs.insert(gang_id_of(pod));
  } else {
    pods.insert(pod.id);
  }
}

void Reservations::Waiters::add(const Waiters& others) {
  pods.insert(others.pods.begin(), others.pods.end());
  gangs.insert(others.gangs.begin(), others.gangs.end());
}

void Reservations::pod_changed(const Pod& pod, const PodBefore& before) {
  if (before.state == PodState::Terminating) leaving_.erase(pod.id);
  if (is_leaving(pod)) leaving_.emplace(pod.id, &pod);
  if (before.reserved_node != nullptr) untrack(pod, before);
  if (pod.reserved_node != nullptr) track(pod);
  const bool only_starts = before.state != pod.state && before.node == pod.node &&
                           (pod.state == PodState::Bound || pod.state == PodState::Running);
  if (lots_.empty() || only_starts) return;
  touch(before.node);
  touch(pod.node);
  if (before.reservation != ReservationKind::Holder) touch(before.reserved_node);
  if (pod.sets_room_aside()) touch(pod.reserved_node);
}

void Reservations::app_changed(const App& app) {
  const GangId placeholders{static_cast<Seq>(app.id)};
  if (!gangs_.contains(placeholders)) return;
  to_review_.gangs.insert(placeholders);
  to_serve_.gangs.insert(placeholders);
}

void Reservations::catalog_changed(Kind kind, std::string_view key) {
  if (kind == Kind::Pod) touch(decisions_.state.find_node(key));
  if (kind != Kind::Namespace && !is_storage(kind) && !concerns_devices(kind)) return;
  for (const auto& [lot, pods] : lots_) {
    for (const auto& [id, pod] : pods) {
      if (concerns_devices(kind) ? pod->uses_device_claims() : !pod->spec.claims->empty()) to_review_.add(*pod);
    }
  }
}

void Reservations::track(const Pod& pod) {
  if (!awaits_cleared_room(pod)) return;
  const Lot lot(pod.app_id, gang_id_of(pod), pod.shape_id, pod.reservation);
  lots_[lot].emplace(pod.id, &pod);
  if (is_under_a_limit(*pod.app)) limited_lots_.insert(lot);
  if (pod.reservation != ReservationKind::DaemonSet) movable_lots_[pod.shape_id].insert(lot);
  if (is_gang_member(pod)) {
    Gang& gang = gangs_[gang_id_of(pod)];
    gang.members.insert(pod.id);
    gang.request += pod.request();
  }
  to_review_.add(pod);
  to_serve_.add(pod);
}

void Reservations::untrack(const Pod& pod, const PodBefore& before) {
  const auto lot = lots_.find({pod.app_id, gang_id_of(pod), before.shape_id, before.reservation});
  if (lot == lots_.end() || lot->second.erase(pod.id) == 0) return;
  if (lot->second.empty()) {
    limited_lots_.erase(lot->first);
    const auto movable = movable_lots_.find(before.shape_id);
    if (movable != movable_lots_.end() && movable->second.erase(lot->first) > 0 && movable->second.empty()) {
      movable_lots_.erase(movable);
    }
    lots_.erase(lot);
  }
  restless_.pods.erase(pod.id);
  const auto gang = gangs_.find(gang_id_of(pod));
  if (gang == gangs_.end() || gang->second.members.erase(pod.id) == 0) return;
  gang->second.request -= before.shape->request;
  to_review_.gangs.insert(gang_id_of(pod));
  if (!gang->second.members.empty()) return;
  gangs_.erase(gang);
  restless_.gangs.erase(gang_id_of(pod));
}

void Reservations::touch(const Node* node) {
  if (node == nullptr || lots_.empty()) return;
  has_news_ = true;
  nodes_to_review_.insert(node->id);
  nodes_to_serve_.insert(node->id);
}

void Reservations::touch_all() {
  for (const auto& [lot, pods] : lots_) {
    limited_lots_.insert(lot);
    for (const auto& [id, pod] : pods) {
      to_review_.add(*pod);
      to_serve_.add(*pod);
    }
  }
}

Reservations::Waiters Reservations::waiters_on(const std::set<NodeId>& nodes) const {
  Waiters waiters;
  for (const NodeId id : nodes) {
    const Node* node = decisions_.state.find_node(id);
    if (node == nullptr) continue;
    for (const Pod* pod : node->reserved) {
      if (awaits_cleared_room(*pod)) waiters.add(*pod);
    }
  }
  return waiters;
}

const Pod* Reservations::find_waiting(PodId pod) const {
  const Pod* found = decisions_.state.find_pod(pod);
  return found != nullptr && found->reserved_node != nullptr && awaits_cleared_room(*found) && is_free_to_go(*found)
             ? found
             : nullptr;
}

// A pod that has preempted is expected to lack a queue's headroom for as long as victims hold it.
bool Reservations::lacks_headroom(const Pod& pod, const Resources& request) const {
  const std::optional<Shortfall> limit = decisions_.settled.find_limit_in_the_way(pod, request);
  return limit && (!won_by_preemption(pod) || decisions_.settled.leaving(*limit->ceiling.usage).empty());
}

// `request` is the pod's own, or its gang's.
bool Reservations::node_still_serves(const Pod& pod, const Resources& request) {
  Placer& placer = decisions_.placer;
  const Node& node = *pod.reserved_node;
  const std::shared_ptr<FitClass> fit = placer.classify(pod);
  if (!placer.suits(pod, *fit, node)) return false;
  if (pod.reservation == ReservationKind::DaemonSet)
    return pod.request().fits_in(node.spec.allocatable - node.occupied);
  const Resources leaving = leaving_from(node);
  if (!could_ever_hold(node, pod.request()) || !pod.request().fits_in(placer.room_for(pod, node) + leaving))
    return false;
  // A gang's members may need each other to meet their affinity.
  return !leaving.empty() || is_gang_member(pod) || decisions_.settled.find_limit_in_the_way(pod, request) ||
         placer.fits(pod, *fit, node) || is_cleared_from_afar(pod, [&] { return placer.fits(pod, *fit, node); });
}

bool Reservations::is_cleared_from_afar(const Pod& waiter, const std::function<bool()>& fits) {
  // A victim's devices are free only once its claim has been cleared.
  if (leaving_.empty() && !waiter.uses_device_claims()) return false;
  restless_.add(waiter);
  Placer::Trial trial(decisions_.placer);
  trial.count_on_clearing();
  for (const auto& [id, pod] : leaving_) trial.remove(*pod);
  return fits();
}

void Reservations::review() {
  Waiters due = std::exchange(to_review_, {});
  due.add(waiters_on(std::exchange(nodes_to_review_, {})));
  if (std::exchange(has_news_, false) || node_review_.is_awake()) {
    node_review_.sleep();
    due.add(restless_);
    for (const Lot& lot : limited_lots_) {
      const auto& pods = lots_.at(lot);
      const Pod& first = *pods.begin()->second;
      if (!lacks_headroom(first, is_gang_member(first) ? gangs_.at(gang_id_of(first)).request : first.request()))
        continue;
      for (const auto& [id, pod] : pods) due.add(*pod);
    }
  }
  for (const PodId id : due.pods) {
    const Pod* pod = find_waiting(id);
    if (pod != nullptr &&
        (is_stopped(*pod) || lacks_headroom(*pod, pod->request()) || !node_still_serves(*pod, pod->request())))
      release(*pod);
  }
  for (const GangId gang : due.gangs) {
    if (!gangs_.contains(gang) || gang_keeps_nodes(gang)) continue;
    for (const PodId id : std::set(gangs_.at(gang).members)) release(decisions_.state.pods.at(id));
  }
}

bool Reservations::gang_keeps_nodes(GangId id) {
  const std::optional<Group> gang = Group::of(decisions_.state, id);
  if (!gang || is_stopped(gang->first()) || gang->members().size() != gangs_.at(id).members.size()) return false;
  const auto serves = [&](const Pod* pod) {
    return pod->reserved_node != nullptr && node_still_serves(*pod, gang->request());
  };
  if (!std::ranges::all_of(gang->members(), serves) || lacks_headroom(gang->first(), gang->request())) return false;
  const auto is_cleared = [](const Pod* pod) { return leaving_from(*pod->reserved_node).empty(); };
  if (!std::ranges::all_of(gang->members(), is_cleared)) return true;
  const auto has_nodes = [&](FreeRoom::Nodes nodes) {
    FreeRoom room(decisions_, nodes);
    const Planned planned = plan_group(decisions_, *gang, room);
    return std::holds_alternative<Plan>(planned) || std::get<Setback>(planned).limit;
  };
  return has_nodes(FreeRoom::Nodes::Any) ||
         is_cleared_from_afar(gang->first(), [&] { return has_nodes(FreeRoom::Nodes::OnlyReserved); });
}

void Reservations::release(const Pod& pod) {
  ROTA_CHECK(pod.reserved_node != nullptr,
             "pod " + qualified_name(pod.spec) + " gives up a node that it does not reserve");
  decisions_.journal.record(ReservationSet{pod.id});
}

Resources Reservations::most_spare(const std::set<NodeId>& nodes) const {
  Resources most;
  for (const NodeId id : nodes) {
    const Node* node = decisions_.state.find_node(id);
    if (node == nullptr) continue;
    Resources spare = node->available();
    for (const Pod* pod : node->reserved) {
      if (awaits_cleared_room(*pod)) spare -= pod->request();
    }
    most.raise_to(spare);
  }
  return most;
}

Reservations::Waiters Reservations::waiters_that_fit_in(const Resources& room) const {
  Waiters waiters;
  if (room.empty()) return waiters;
  for (const auto& [shape, lots] : movable_lots_) {
    if (!decisions_.state.shapes.at(shape).spec->request.fits_in(room)) continue;
    for (const Lot& lot : lots) {
      for (const auto& [id, pod] : lots_.at(lot)) waiters.add(*pod);
    }
  }
  return waiters;
}

std::size_t Reservations::serve(const Allocate& allocate) {
  const std::set<NodeId> nodes = std::exchange(nodes_to_serve_, {});
  Waiters anywhere = std::exchange(to_serve_, {});
  anywhere.add(std::exchange(restless_, {}));
  Waiters at_home = waiters_on(nodes);
  at_home.add(anywhere);

  std::size_t served = serve_on_their_nodes(at_home.pods, allocate);
  Resources spare = most_spare(nodes);
  Waiters invited = waiters_that_fit_in(spare);
  anywhere.pods.merge(invited.pods);
  served += serve_on_any_node(anywhere.pods, allocate);

  invited.gangs.insert(at_home.gangs.begin(), at_home.gangs.end());
  const auto fits_in_spare = [&](PodId member) { return decisions_.state.pods.at(member).request().fits_in(spare); };
  std::size_t spare_is_as_of = 0;
  for (const GangId gang : invited.gangs) {
    if (!gangs_.contains(gang)) continue;
    if (!at_home.gangs.contains(gang)) {
      if (std::exchange(spare_is_as_of, served) != served) spare = most_spare(nodes);
      if (std::ranges::none_of(gangs_.at(gang).members, fits_in_spare)) continue;
    }
    served += serve_gang(gang, allocate);
  }
  return served;
}

std::size_t Reservations::serve_on_their_nodes(const std::set<PodId>& pods, const Allocate& allocate) {
  std::size_t served = 0;
  for (const PodId id : pods) {
    const Pod* pod = find_waiting(id);
    if (pod == nullptr || !pod->request().fits_in(pod->reserved_node->available())) continue;
    FreeRoom room(decisions_, FreeRoom::Nodes::OnlyReserved);
    Planned planned = plan_group(decisions_, *Group::of(*pod), room, decisions_.placer.classify(*pod).get());
    if (const auto* plan = std::get_if<Plan>(&planned)) {
      served += allocate(*plan);
    } else if (pod->request().fits_in(decisions_.placer.room_for(*pod, *pod->reserved_node))) {
      restless_.pods.insert(id);
    }
  }
  return served;
}

std::size_t Reservations::serve_on_any_node(const std::set<PodId>& pods, const Allocate& allocate) {
  std::size_t served = 0;
  // Where one pod finds no other node, neither do its equals in the same queue.
  std::set<std::pair<const Queue*, std::shared_ptr<FitClass>>> failed;
  for (const PodId id : pods) {
    const Pod* pod = find_waiting(id);
    if (pod == nullptr || pod->reservation == ReservationKind::DaemonSet) continue;
    const std::pair kind(static_cast<const Queue*>(pod->app->queue), decisions_.placer.classify(*pod));
    Planned planned = failed.contains(kind) ? Setback{.lacks_nodes = true}
                                            : plan_in_free_room(decisions_, *Group::of(*pod), kind.second.get());
    if (const auto* plan = std::get_if<Plan>(&planned)) {
      served += allocate(*plan);
      continue;
    }
    const bool lacks_nodes = std::get<Setback>(planned).lacks_nodes;
    if (lacks_nodes) failed.insert(kind);
    if (!lacks_nodes || decisions_.placer.heeds_other_pods(*kind.second)) restless_.pods.insert(id);
  }
  return served;
}

std::size_t Reservations::serve_gang(GangId id, const Allocate& allocate) {
  const std::optional<Group> gang = Group::of(decisions_.state, id);
  if (!gang) return 0;
  Planned planned = plan_in_free_room(decisions_, *gang);
  if (const auto* plan = std::get_if<Plan>(&planned)) return allocate(*plan);
  Placer& placer = decisions_.placer;
  const auto heeds_other_pods = [&placer](const Pod* pod) { return placer.heeds_other_pods(*placer.classify(*pod)); };
  if (!std::get<Setback>(planned).lacks_nodes || std::ranges::any_of(gang->members(), heeds_other_pods)) {
    restless_.gangs.insert(id);
  }
  return 0;
}

}  // namespace rota
