#include "tests/simulation/oracle/floor.h"

#include <algorithm>

namespace rota::oracle {

Floor::Floor(const Picture& picture, const std::function<bool(const SeenPod&)>& is_there) : picture_(&picture) {
  occupants_.reserve(picture.pods.size());
  for (const auto& [id, pod] : picture.pods) {
    if (pod.won_node != kNone) add(pod, pod.won_node);
    if (pod.node != kNone && is_there(pod)) add(pod, pod.node);
  }
}

Floor Floor::as_it_is(const Picture& picture) {
  Floor floor(picture, [](const SeenPod& /*pod*/) { return true; });
  for (const auto& [id, release] : picture.releases) add_to(floor.on_nodes_[release.node], {0, release.gpus});
  return floor;
}

Floor Floor::settled(const Picture& picture) {
  return {picture, [&picture](const SeenPod& pod) { return !picture.is_leaving(pod); }};
}

void Floor::add(const SeenPod& pod, int node) { count(occupants_.emplace_back(Occupant{&pod, node}), 1); }

void Floor::add(const Work& work, const Seats& seats) {
  for (std::size_t index = 0; index < seats.size(); ++index) add(*work.members[index], seats[index]);
}

void Floor::remove(const SeenPod& pod) {
  const auto found = std::ranges::find(occupants_, &pod, &Occupant::pod);
  if (found == occupants_.end()) return;
  count(*found, -1);
  occupants_.erase(found);
}

void Floor::count(const Occupant& occupant, int sign) {
  const SeenPod& pod = *occupant.pod;
  add_to(on_nodes_[occupant.node], pod.set->size, sign);
  cores_of_users_[pod.app->queue][pod.workload().user] += sign * pod.set->size[0];
  for (int queue = pod.app->queue; queue != kNone; queue = kParents[queue])
    add_to(in_queues_[queue], pod.set->size, sign);
}

Lack Floor::lack_under_max(const Work& work, int queue) const {
  const Amounts& max = picture_->queues[queue].max;
  const Amounts asked = work.size();
  Lack lack{};
  for (const std::size_t each : kResources) {
    lack[each] = asked[each] > 0 && max[each] != kNone && in_queues_[queue][each] + asked[each] > max[each];
  }
  return lack;
}

bool Floor::is_at_user_limit(const Work& work) const {
  const int limit = picture_->queues[work.queue()].user_cores;
  return limit != kNone && cores_of_users_[work.queue()][work.workload().user] + work.size()[0] > limit;
}

bool Floor::has_headroom(const Work& work, const Scope& scope) const {
  for (int queue = work.queue(); queue != kParents[scope.top_queue]; queue = kParents[queue]) {
    if (lack_under_max(work, queue) != Lack{}) return false;
  }
  return !scope.user_limits || !is_at_user_limit(work);
}

Lack Floor::lack_on_nodes(const Work& work, const Seats& seats) const {
  auto used = on_nodes_;
  Lack lack{};
  for (std::size_t index = 0; index < seats.size(); ++index) {
    const int node = seats[index];
    const Amounts& asked = work.members[index]->set->size;
    add_to(used[node], asked);
    for (const std::size_t each : kResources) {
      lack[each] = lack[each] || (asked[each] > 0 && used[node][each] > picture_->setup.nodes[node].size[each]);
    }
  }
  return lack;
}

bool Floor::share_domain(const Term& term, int node, int other) const {
  const std::vector<Machine>& nodes = picture_->setup.nodes;
  return term.by_zone ? nodes[node].zone == nodes[other].zone : node == other;
}

bool Floor::is_in_its_domain(const SeenPod& pod, int node) const {
  const Level level = pod.level();
  const Machine& machine = picture_->setup.nodes[node];
  if (level == Level::Rack && machine.rack == kNone) return false;
  if (level == Level::Cluster) return true;
  return std::ranges::all_of(occupants_, [&](const Occupant& other) {
    const Machine& theirs = picture_->setup.nodes[other.node];
    if (!pod.is_pinned_by(*other.pod) || node == other.node) return true;
    return level != Level::Node && machine.zone == theirs.zone && (level == Level::Zone || machine.rack == theirs.rack);
  });
}

bool Floor::admits(const SeenPod& pod, int node) const {
  const Machine& machine = picture_->setup.nodes[node];
  const PodSet& set = *pod.set;
  for (const std::size_t each : kResources) {
    if (set.size[each] > 0 && on_nodes_[node][each] + set.size[each] > machine.size[each]) return false;
  }
  if (set.claims && set.size[1] > 0 && !machine.has_driver) return false;
  if ((set.pool != kNone && set.pool != machine.pool) || !is_in_its_domain(pod, node)) return false;
  return std::ranges::none_of(occupants_, [&](const Occupant& other) {
    const PodSet& theirs = *other.pod->set;
    return (set.apart.set == theirs.id && share_domain(set.apart, node, other.node)) ||
           (theirs.apart.set == set.id && share_domain(theirs.apart, node, other.node));
  });
}

// The first pod that is drawn to its own kind may go anywhere. One that has only won its node draws nobody.
bool Floor::meets_affinity(const SeenPod& pod, int node) const {
  const Term& near = pod.set->near;
  if (near.set == kNone) return true;
  bool is_first = near.set == pod.set->id;
  for (const Occupant& other : occupants_) {
    if (other.pod->set->id != near.set) continue;
    if (other.pod->won_node == kNone && share_domain(near, node, other.node)) return true;
    is_first = false;
  }
  return is_first;
}

int Floor::entitling_queue(const Work& work) const {
  const Amounts asked = work.size();
  int lowest = kNone;
  for (const std::size_t each : kResources) {
    for (int queue = work.queue(); queue != kNone && asked[each] > 0; queue = kParents[queue]) {
      const int guaranteed = picture_->queues[queue].guaranteed[each];
      if (guaranteed == kNone) continue;
      if (in_queues_[queue][each] + asked[each] > guaranteed) return kNone;
      if (lowest == kNone || is_under(queue, lowest)) lowest = queue;
      if (queue == work.queue()) break;
    }
  }
  return lowest;
}

bool Floor::fits(const Work& work, const Scope& scope) {
  return has_headroom(work, scope) && (!scope.nodes || can_seat(work, [](const Seats& /*seats*/) { return true; }));
}

bool Floor::can_seat(const Work& work, const std::function<bool(const Seats&)>& test) {
  Seats seats;
  return seat_rest(work, seats, /*with_affinity=*/true, test);
}

bool Floor::might_fit(const Work& work) {
  Seats seats;
  return has_headroom(work) &&
         seat_rest(work, seats, /*with_affinity=*/false, [](const Seats& /*all*/) { return true; });
}

// Members of one set are alike, so they take their nodes in rising order.
bool Floor::seat_rest(const Work& work, Seats& seats, bool with_affinity,
                      const std::function<bool(const Seats&)>& test) {
  if (seats.size() == work.members.size()) return test(seats);
  const SeenPod& pod = *work.members[seats.size()];
  const bool follows_its_like = !seats.empty() && work.members[seats.size() - 1]->set == pod.set;
  for (int node = follows_its_like ? seats.back() : 0; node < std::ssize(picture_->setup.nodes); ++node) {
    if (!admits(pod, node) || (with_affinity && !meets_affinity(pod, node))) continue;
    add(pod, node);
    seats.push_back(node);
    const bool found = seat_rest(work, seats, with_affinity, test);
    seats.pop_back();
    remove(pod);
    if (found) return true;
  }
  return false;
}

}  // namespace rota::oracle
