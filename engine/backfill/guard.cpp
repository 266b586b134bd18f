#include "engine/backfill/guard.h"

#include <algorithm>
#include <set>

#include "engine/queues/priority.h"
#include "engine/topology/sets.h"

namespace rota {
namespace {

constexpr std::size_t kMostFreedNodes = 1024;
// For so many times its patience, any pod's end makes a holder guard again.
constexpr int kPlainLapses = 3;

}  // namespace

bool Guard::replan(Prospect::Footprints booked, std::size_t& effort) {
  const Decisions& decisions = prospect.decisions();
  const std::optional<Group> group = Group::of(*pod);
  if (!group || &group->first() != pod) return false;
  read_members(*group);
  prospect = Prospect(decisions, prospect.outlook(), *pod, std::move(booked));
  effort += members.size() + prospect.booked().size() * prospect.booked().size();

  const bool guarded_nodes = holder.guards_nodes;
  const std::optional<Time> has_headroom = find_headroom();
  if (!has_headroom) return false;
  if (holder.guards_nodes != guarded_nodes) standing = Standing::Broken;
  if (holder.guards_nodes) {
    std::optional<DuePlan> found = find_nodes(*group, *has_headroom, effort);
    if (!found) return false;
    plan = std::move(*found);
  } else {
    if (standing > Standing::MayBeSooner && !find_nodes(*group, decisions.journal.now(), effort)) return false;
    plan = {.due = *has_headroom};
  }
  holder.due = plan.due;
  leave_footprint();
  note_domain();
  standing = Standing::Fresh;
  freed_nodes.clear();
  return true;
}

void Guard::read_members(const Group& group) {
  Placer& placer = prospect.decisions().placer;
  request = group.request();
  run_time = group.run_time();
  members.clear();
  for (const Pod* member : group.members()) members.push_back(member->id);
  examples = one_of_each_kind(group);
  heeds_other_pods = std::ranges::any_of(
      examples, [&placer](const Pod* member) { return placer.heeds_other_pods(*placer.classify(*member)); });
}

// What it guards only widens. Otherwise work that passes it could take the headroom, so that it lets the nodes go.
std::optional<Time> Guard::find_headroom() {
  const Time now = prospect.decisions().journal.now();
  Time due = now;
  bool has_lacked = false;
  for (const Queue* queue : capped_queues(*leaf)) {
    const std::optional<Time> fits = prospect.under(*queue).earliest(capped_part(request, *queue), now);
    if (!fits) return std::nullopt;
    const bool is_higher = holder.top_queue.empty() || queue->path().size() < holder.top_queue.size();
    if (is_higher && has_lacked) continue;
    if (is_higher) holder.top_queue = queue->path();
    has_lacked = has_lacked || *fits > now;
    due = std::max(due, *fits);
  }
  if (!has_lacked) {
    holder.guards_nodes = true;
    holder.top_queue = kRootQueue;
  }
  return due;
}

// Where room was only freed, no node can help that was not useful before and has not changed.
std::optional<DuePlan> Guard::find_nodes(const Group& group, Time not_before, std::size_t& effort) {
  DueSearch search(prospect, group);
  std::optional<DuePlan> found;
  if (standing == Standing::MayBeSooner && plan.useful) {
    std::vector<NodeId> among = *plan.useful;
    among.insert(among.end(), freed_nodes.begin(), freed_nodes.end());
    std::ranges::sort(among);
    among.erase(std::ranges::unique(among).begin(), among.end());
    if (not_before <= plan.due) found = search.earliest({not_before, plan.due, &among});
  }
  if (!found) found = search.earliest({not_before});
  effort += search.effort();
  return found;
}

void Guard::leave_footprint() {
  const Decisions& decisions = prospect.decisions();
  Footprint next{.from = plan.due, .until = expected_end(run_time, plan.due), .charge = request};
  for (const auto& [member, node] : plan.nodes) next.nodes[node] += member->request();
  next.queues = capped_queues(*leaf);
  std::erase_if(next.queues, [this](const Queue* queue) { return queue->path().size() < holder.top_queue.size(); });
  if (next != *footprint) footprint = std::make_shared<const Footprint>(std::move(next));

  const auto needs_unsure = [&](const auto& place) {
    return !fits_beside(prospect.outlook().of(place).unsure_by(plan.due), place);
  };
  // A constraint can make a pod needed that leaves room enough.
  const auto is_due_at_unsure_end = [&] {
    const auto& steps = prospect.outlook().of(*decisions.state.find_queue(kRootQueue)).steps();
    const auto step = steps.find(plan.due);
    return step != steps.end() && !step->second.unsure.empty();
  };
  relies_on_unsure_ends =
      (heeds_other_pods && holder.guards_nodes && is_due_at_unsure_end()) ||
      std::ranges::any_of(footprint->queues, [&](const Queue* queue) { return needs_unsure(*queue); }) ||
      std::ranges::any_of(footprint->nodes,
                          [&](const auto& entry) { return needs_unsure(decisions.state.nodes.at(entry.first)); });
}

void Guard::note_domain() {
  const Decisions& decisions = prospect.decisions();
  domain.clear();
  std::set<const Region*> regions;
  for (const auto& [member, node] : plan.nodes) {
    if (!topology_of(*member)) continue;
    const Region& region =
        bounds_around(decisions.state, decisions.placer, *topology_of(*member), decisions.state.nodes.at(node));
    if (region.depth == 0 || !regions.insert(&region).second) continue;
    for (const Node* each : region.nodes) domain.push_back(each->id);
  }
  std::ranges::sort(domain);
}

bool Guard::is_in_its_domain(const Node& node) const {
  return domain.empty() || footprint->nodes.contains(node.id) || std::ranges::binary_search(domain, node.id);
}

bool Guard::fits_beside(const Resources& staying, const Node& node) const {
  const auto planned = footprint->nodes.find(node.id);
  return planned == footprint->nodes.end() || planned->second.fits_in(prospect.on(node).room_at(plan.due) - staying);
}

bool Guard::fits_beside(const Resources& staying, const Queue& queue) const {
  return capped_part(request, queue).fits_in(prospect.under(queue).room_at(plan.due) - staying);
}

bool Guard::guards_headroom_of(const Queue& other_leaf) const {
  return !footprint->queues.empty() && is_within(other_leaf, *footprint->queues.back());
}

bool Guard::could_use(const Node& node) const {
  Placer& placer = prospect.decisions().placer;
  return std::ranges::any_of(examples,
                             [&](const Pod* member) { return placer.suits(*member, *placer.classify(*member), node); });
}

// Where the pods that it found take long to end, but do end, it was right to wait. Those that passed it prove nothing,
// so the longer it has waited in vain, the longer they leave its patience ended.
void Guard::note_end(Time started, Time ended) {
  const bool was_found = started <= holder.since;
  const Time lapse = patience_ends();
  if (!was_found && lapse <= ended && ended < lapse + (lapse - holder.since) - kPlainLapses * patience()) return;
  quiet_since = std::max(quiet_since, ended);
  if (relies_on_unsure_ends && was_found && ended - holder.since > patience()) holder.patience = ended - holder.since;
}

bool Guard::absorb(const Shift& shift) {
  const Node* node = prospect.decisions().state.find_node(shift.node);
  const bool is_planned = footprint->nodes.contains(shift.node);
  const bool in_queues = shift.leaf != nullptr && guards_headroom_of(*shift.leaf);
  if (shift.kind == Shift::Kind::Upset) {
    const bool concerned = is_planned || in_queues || shift.leaf == leaf;
    if (concerned || !holder.guards_nodes) doubt(is_planned ? Standing::Broken : Standing::Doubtful);
    return concerned;
  }
  if (shift.kind == Shift::Kind::Taken) {
    const auto lacks = [this](const Queue* queue) { return !fits_beside({}, *queue); };
    // A slice needs room for its missing members too, which the footprint does not show.
    const std::int64_t slice_size = topology_of(*pod)->slice_size;
    if (slice_size > 0 && std::ssize(members) % slice_size != 0 && std::ranges::binary_search(domain, shift.node)) {
      standing = Standing::Broken;
      return true;
    }
    if (standing != Standing::Broken &&
        ((is_planned && (node == nullptr || heeds_other_pods || !fits_beside({}, *node))) ||
         (in_queues && std::ranges::any_of(footprint->queues, lacks)))) {
      standing = Standing::Broken;
    }
    return is_planned || in_queues;
  }
  const bool is_usable = holder.guards_nodes && node != nullptr && could_use(*node);
  if (shift.kind == Shift::Kind::Ended && (holder.guards_nodes ? is_usable && is_in_its_domain(*node) : in_queues)) {
    note_end(shift.started, is_usable ? node->last_vacated : footprint->queues.back()->last_vacated);
  }
  const auto has_room = [&](const Pod* member) {
    return prospect.outlook().of(*node).has_room_by(plan.due, node->available(), member->request());
  };
  const bool helps = is_usable && std::ranges::any_of(examples, has_room);
  if (helps && freed_nodes.size() < kMostFreedNodes) freed_nodes.push_back(shift.node);
  if (!helps && !in_queues && !(holder.guards_nodes && heeds_other_pods)) return false;
  doubt(freed_nodes.size() < kMostFreedNodes ? Standing::MayBeSooner : Standing::Doubtful);
  return true;
}

void Guard::absorb_everything() {
  standing = Standing::Broken;
  const State& state = prospect.decisions().state;
  if (!holder.guards_nodes) {
    quiet_since = std::max(quiet_since, state.queues.at(holder.top_queue).last_vacated);
    return;
  }
  if (examples.empty()) examples.push_back(pod);
  for (const auto& [id, node] : state.nodes) {
    if (node.last_vacated > quiet_since && could_use(node) && is_in_its_domain(node)) quiet_since = node.last_vacated;
  }
}

// A pod that outstays its limit is no surer to end than one that has none.
Time Guard::patience_ends() const {
  return (relies_on_unsure_ends ? quiet_since : std::max(quiet_since, plan.due)) + patience();
}

}  // namespace rota
