#include "engine/backfill/due_search.h"

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <set>
#include <tuple>

#include "engine/topology/sets.h"

namespace rota {
namespace {

// Where a single pod could have that many nodes at one time, the search looks for no more.
constexpr std::int64_t kEnoughTies = 16;

}  // namespace

DueSearch::DueSearch(const Prospect& prospect, const Group& group)
    : prospect_(prospect),
      decisions_(prospect.decisions()),
      group_(group),
      takes_any_node_(group.members().size() == 1 && !asks_for_topology(group)) {
  Placer& placer = decisions_.placer;
  std::map<ShapeId, std::size_t> places;
  for (const Pod* pod : group.members()) {
    const auto [place, is_new] = places.try_emplace(pod->shape_id, kinds_.size());
    if (is_new) kinds_.push_back({.example = pod, .fit = placer.classify(*pod)});
    ++kinds_[place->second].members;
  }
  // Members of one shape differ in their labels, which others' anti-affinity reads.
  heeds_other_pods_ = std::ranges::any_of(
      one_of_each_kind(group), [&placer](const Pod* pod) { return placer.heeds_other_pods(*placer.classify(*pod)); });
}

std::vector<const Pod*> one_of_each_kind(const Group& group) {
  std::vector<const Pod*> kinds;
  std::set<std::pair<ShapeId, std::string_view>> seen;
  for (const Pod* pod : group.members()) {
    if (seen.emplace(pod->shape_id, pod->spec.task_group).second) kinds.push_back(pod);
  }
  return kinds;
}

void DueSearch::Kind::add(Time time, std::int64_t more) {
  steps[time] += more;
  total += more;
  while (total - steps.rbegin()->second >= members) {
    total -= steps.rbegin()->second;
    steps.erase(std::prev(steps.end()));
  }
}

std::optional<DuePlan> DueSearch::earliest(const Scope& scope) {
  if (heeds_other_pods_ && scope.among == nullptr && takes_any_node_ &&
      !decisions_.placer.heeds_other_nodes(*kinds_.front().fit)) {
    // Ports and attach limits seldom stand in the way, so the nodes that come free first are tried first.
    start_over(scope);
    count_by_first_end(scope.not_before);
    if (std::optional<DuePlan> plan = has_enough() ? plan_at(bound_) : std::nullopt) return plan;
  }
  const std::optional<Time> first = count(scope);
  if (!first) return std::nullopt;
  std::optional<DuePlan> plan = plan_at(*first);
  return plan ? plan : bisect(*first, scope);
}

bool DueSearch::has_enough() const {
  return std::ranges::all_of(kinds_, [](const Kind& kind) { return kind.total >= kind.members; });
}

void DueSearch::start_over(const Scope& scope) {
  for (Kind& kind : kinds_) {
    kind.steps.clear();
    kind.total = 0;
  }
  found_.clear();
  found_all_ = true;
  bound_ = scope.not_after;
}

// The earliest time at which each kind, taken alone, has enough room.
std::optional<Time> DueSearch::count(const Scope& scope) {
  start_over(scope);
  if (scope.among != nullptr) {
    for (const NodeId id : *scope.among) {
      if (const Node* node = decisions_.state.find_node(id)) survey(*node, scope.not_before);
    }
    return has_enough() ? std::optional(bound_) : std::nullopt;
  }
  if (takes_any_node_ && !heeds_other_pods_) {
    count_by_first_end(scope.not_before);
    if (has_enough()) return bound_;
    if (found_all_) return std::nullopt;
    start_over(scope);
  }
  for (const auto& [name, node] : decisions_.state.nodes_by_name) survey(*node, scope.not_before);
  return has_enough() ? std::optional(bound_) : std::nullopt;
}

// A node without room now has none before its first end, so most need no look. Of those with room, one will do, unless
// others have booked it.
void DueSearch::count_by_first_end(Time not_before) {
  const Kind& only = kinds_.front();
  std::set<NodeId> surveyed;
  for (const auto& footprint : prospect_.booked()) {
    for (const auto& [id, amount] : footprint->nodes) surveyed.insert(id);
  }
  const auto is_unbooked = [&surveyed](const Node& node) { return !surveyed.contains(node.id); };
  const auto find_free_node = [&] {
    // A node whose last pod has just left has no end ahead, though that pod's claim may not be cleared yet.
    Placer::Trial trial(decisions_.placer);
    trial.count_on_clearing();
    return decisions_.placer.find_node_among(*only.example, *only.fit, is_unbooked);
  };
  if (const Node* free_now = find_free_node()) {
    found_all_ = false;
    surveyed.insert(free_now->id);
  }
  for (const NodeId id : surveyed) {
    if (const Node* node = decisions_.state.find_node(id)) survey(*node, not_before);
  }
  for (const auto& [first_end, id] : prospect_.outlook().nodes_by_first_end()) {
    if (first_end > bound_) return;
    if (only.total >= kEnoughTies && bound_ <= std::max(first_end, not_before)) {
      found_all_ = false;
      return;
    }
    if (!surveyed.contains(id)) survey(decisions_.state.nodes.at(id), not_before);
  }
}

void DueSearch::survey(const Node& node, Time not_before) {
  ++effort_;
  const Endings& ends = prospect_.outlook().of(node);
  const Resources free = node.available();
  boost::container::small_vector<std::pair<Kind*, std::int64_t>, 4> fitting;
  for (Kind& kind : kinds_) {
    if (ends.has_room_by(bound_, free, kind.example->request()) &&
        decisions_.placer.suits(*kind.example, *kind.fit, node)) {
      fitting.emplace_back(&kind, 0);
    }
  }
  if (fitting.empty()) return;
  Time useful_from = kNever;
  prospect_.on(node).walk(decisions_.journal.now(), [&](Time time, const Resources& room) {
    if (time > bound_) return true;
    ++effort_;
    bool is_full = true;
    for (auto& [kind, so_far] : fitting) {
      const std::int64_t now = times_fitting(kind->example->request(), room, kind->members);
      if (now > so_far) {
        kind->add(std::max(time, not_before), now - so_far);
        so_far = now;
        useful_from = std::min(useful_from, time);
      }
      is_full = is_full && so_far == kind->members;
    }
    return is_full;
  });
  if (useful_from == kNever) return;
  found_.push_back({&node, useful_from});
  if (!has_enough()) return;
  bound_ = Time();
  for (const Kind& kind : kinds_) bound_ = std::max(bound_, kind.steps.rbegin()->first);
}

std::optional<DuePlan> DueSearch::plan_at(Time time) {
  std::erase_if(found_, [time](const Found& each) { return each.useful_from > time; });
  // The nodes that come free last are planned first, which leaves those that are free now to other work.
  const auto is_planned = [this](const Node& node) { return &node == group_.first().reserved_node; };
  std::ranges::sort(found_, [&](const Found& left, const Found& right) {
    return std::tuple(right.useful_from, is_planned(*right.node), left.node->id) <
           std::tuple(left.useful_from, is_planned(*left.node), right.node->id);
  });
  DuePlan plan{.due = time, .useful = std::vector<NodeId>()};
  for (const Kind& kind : kinds_) plan.slack.push_back({kind.example, kind.members, -kind.members});
  std::vector<FutureRoom::Offer> offers;
  offers.reserve(found_.size());
  for (const auto& [node, useful_from] : found_) {
    const Resources& room = offers.emplace_back(FutureRoom::Offer{node, prospect_.on(*node).room_at(time)}).room;
    for (DuePlan::Slack& slack : plan.slack) slack.more += times_fitting(slack.example->request(), room, slack.members);
    plan.useful->push_back(node->id);
  }
  effort_ += found_.size();
  if (!found_all_) plan.useful.reset();
  const bool counts_out = std::ranges::any_of(plan.slack, [](const DuePlan::Slack& slack) { return slack.more < 0; });
  return !counts_out && assign(time, offers, plan) ? std::optional(std::move(plan)) : std::nullopt;
}

// Pods that will have ended are taken off their nodes only as far as it may matter.
bool DueSearch::assign(Time time, const std::vector<FutureRoom::Offer>& offers, DuePlan& plan) {
  const Outlook& outlook = prospect_.outlook();
  const auto attempt = [&] {
    FutureRoom room(decisions_.placer, offers);
    const Planned planned = plan_group(decisions_, group_, room, kinds_.front().fit.get());
    effort_ += room.effort();
    const Plan* found = std::get_if<Plan>(&planned);
    if (found == nullptr) return false;
    for (const Assignment& each : found->assignments) plan.nodes.emplace_back(each.pod, each.node->id);
    return true;
  };
  if (!heeds_other_pods_) return attempt();
  Placer::Trial trial(decisions_.placer);
  trial.count_on_clearing();
  std::set<NodeId> cleared;
  const auto clear = [&](const Node& node) {
    if (!cleared.insert(node.id).second) return;
    effort_ += node.pods.size();
    for (const Pod* pod : node.pods) {
      if (outlook.end_of(*pod) <= time) trial.remove(*pod);
    }
  };
  for (const FutureRoom::Offer& offer : offers) clear(*offer.node);
  if (attempt()) return true;
  for (const auto& [first_end, id] : outlook.nodes_by_first_end()) {
    if (first_end > time) break;
    clear(decisions_.state.nodes.at(id));
  }
  return cleared.size() > offers.size() && attempt();
}

// Strides double until one time works, so a near answer costs little.
std::optional<DuePlan> DueSearch::bisect(Time after, const Scope& scope) {
  std::vector<Time> times;
  const auto& steps = prospect_.outlook().of(*decisions_.state.find_queue(kRootQueue)).steps();
  for (auto step = steps.upper_bound(after); step != steps.end() && step->first <= scope.not_after; ++step) {
    times.push_back(step->first);
  }
  for (const auto& footprint : prospect_.booked()) {
    const Time until = footprint->until;
    if (until > after && until <= scope.not_after && until != kNever) {
      times.insert(std::ranges::upper_bound(times, until), until);
    }
  }
  effort_ += times.size();
  std::optional<DuePlan> best;
  std::size_t low = 0;  // All before it fail.
  std::size_t high = times.size();
  for (std::size_t stride = 1; low < high; stride *= 4) {
    const std::size_t index = best ? low + (high - low) / 2 : std::min(low + stride, high) - 1;
    const Time time = times[index];
    if (std::optional<DuePlan> plan = count({time, time, scope.among}) ? plan_at(time) : std::nullopt) {
      best = std::move(plan);
      high = index;
    } else {
      low = index + 1;
    }
  }
  return best;
}

}  // namespace rota
