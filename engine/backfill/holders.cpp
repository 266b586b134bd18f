#include "engine/backfill/holders.h"

#include <algorithm>
#include <map>

#include "engine/model/check.h"
#include "engine/queues/priority.h"

namespace rota {
namespace {

constexpr Duration kWaitForNodes = std::chrono::seconds(2);
constexpr Duration kWaitForHeadroom = std::chrono::seconds(30);
// While nobody could pass, a holder only serves those who look. So a leaf gets one, and each plan is logged, this
// often.
constexpr Duration kShowingPause = std::chrono::seconds(1);
// Steps. Appointments that need more go on in the next turn.
constexpr std::size_t kAppointingEffortPerTurn = 50'000;
constexpr std::size_t kLanesPerMillisecondOfPause = 10;
// Such holders get about a hundredth of the time.
constexpr std::size_t kStepsPerMillisecondOfPause = 20;

// A due time that moves by a moment, or only with the clock, is not worth an event.
bool says_the_same(Holder logged, const Holder& current, Time now) {
  if (std::chrono::abs(std::max(logged.due, now) - std::max(current.due, now)) < std::chrono::seconds(1)) {
    logged.due = current.due;
  }
  return logged == current;
}

}  // namespace

void Holders::review() {
  withdraw_departed();
  candidates_.restore_ripe(decisions_.journal.now());
  if (may_have_hope_ && decisions_.journal.now() >= next_hope_) restore_hope();
  if (line_.holds_lanes_back()) guards_.refresh();
}

void Holders::restore_hope() {
  may_have_hope_ = hopes_for_neighbours_ = hopes_for_vacancy_ = false;
  const std::size_t restored = candidates_.restore_hopeless();
  if (restored == 0) return;
  next_hope_ = decisions_.journal.now() + kShowingPause + Duration(restored / kLanesPerMillisecondOfPause);
}

bool Holders::has_effort_left() const { return guards_.effort() - effort_at_start_ < kAppointingEffortPerTurn; }

bool Holders::appoint_before_passing() {
  if (withdraw_departed()) return true;
  while (!candidates_.leaves_with_news().empty() && has_effort_left()) {
    if (appoint_in(*candidates_.leaves_with_news().front())) return true;
  }
  return false;
}

void Holders::settle() {
  const Time now = decisions_.journal.now();
  if (usage_changed_) guards_.dismiss_the_limited();
  if (line_.holds_lanes_back() || now >= next_showing_) guards_.refresh();
  if (guards_.take_stirred() || (usage_changed_ && line_.holds_back_by_order())) line_.wake_held_back();
  usage_changed_ = false;
  withdraw_departed();
  if (line_.first_open() != nullptr) return;

  next_appointment_.reset();
  for (Branch* leaf : std::vector(candidates_.leaves_with_news().begin(), candidates_.leaves_with_news().end())) {
    const auto last = appointed_at_.find(leaf->queue);
    Time due = std::max(now, rested_at_ - kShowingPause);
    if (last != appointed_at_.end()) due = std::max(due, last->second + kShowingPause);
    if (due > now || !has_effort_left()) {
      next_appointment_ = earliest(next_appointment_, due);
      continue;
    }
    const std::size_t earlier_effort = guards_.effort();
    const bool has_changed = appoint_in(*leaf);
    rested_at_ =
        std::max(rested_at_, now) + Duration((guards_.effort() - earlier_effort) / kStepsPerMillisecondOfPause);
    if (has_changed && line_.first_open() != nullptr) return;
  }
  if (!next_appointment_ && !candidates_.leaves_with_news().empty()) next_appointment_ = now;
  if (withdraw_departed() || guards_.is_stale()) return;
  const Seq earlier = decisions_.state.seq;
  for (const Guard& guard : guards_.all()) log(guard);
  if (decisions_.state.seq != earlier || now >= next_showing_)
    next_showing_ = now + kShowingPause * guards_.all().size();
}

std::optional<Time> Holders::next_due() const {
  std::optional<Time> next = earliest(next_appointment_, candidates_.next_ripe());
  if (may_have_hope_ && candidates_.has_hopeless()) next = earliest(next, next_hope_);
  if (guards_.is_stale()) next = earliest(next, next_showing_);
  return line_.holds_lanes_back() ? earliest(next, guards_.next_check()) : next;
}

std::optional<Time> Holders::next_lapse() const {
  const std::optional<Time> check = guards_.next_check();
  return check ? std::optional(std::max(*check, next_showing_)) : std::nullopt;
}

// The leaf's news is dealt with, unless the turn's effort runs out. True if holders or other lanes have changed.
bool Holders::appoint_in(Branch& leaf) {
  const Guard* present = guards_.of(*leaf.queue);
  const Pod* to_beat = present == nullptr ? nullptr : present->pod;
  while (Lane* lane = Candidates::first_of(leaf)) {
    if (to_beat != nullptr && compare_precedence(lane->head(), *to_beat) <= 0) break;
    if (!has_effort_left()) return false;
    const std::optional<Group> group = find_applicant(*lane);
    // A pod group holds with its lowest priority, which its lane's first pod may not have.
    if (group && to_beat != nullptr && compare_precedence(group->first(), *to_beat) <= 0) {
      candidates_.pass_over_as_hopeless(*lane);
      hopes_for_vacancy_ = true;
    } else if (group && (guards_.refresh(Guards::Extent::ThoseBookedRound) || appoint(*group, *lane))) {
      return true;
    }
  }
  candidates_.forget_news(leaf);
  return false;
}

// Unset if the lane's first work plainly does not qualify, and then the lane is passed over until that may change.
std::optional<Group> Holders::find_applicant(Lane& lane) {
  const Time now = decisions_.journal.now();
  std::optional<Group> group = Group::of(lane.head());
  if (group && (!group->first().spec.required_node.empty() || fits_no_node(*group))) {
    candidates_.pass_over_as_oversized(lane);
    return std::nullopt;
  }
  if (!group || !group->request().fits_in(decisions_.state.capacity)) {
    candidates_.pass_over_as_hopeless(lane);
    return std::nullopt;
  }
  if (std::ranges::any_of(group->members(), &Pod::sets_room_aside)) {
    candidates_.pass_over(lane);
    return std::nullopt;
  }
  const App& app = group->app();
  const Resources unheld = beyond_holds(group->first(), group->request());
  if (const auto limit = decisions_.settled.find_shortfall(app, unheld, LimitsMeant::AllButQueueMaxima)) {
    // A gang's clock may wait for room for one member.
    line_.park(lane, *group, {.limit = limit, .lacks_nodes = group->is_gang() && lane.awaits_room});
    candidates_.pass_over(lane);
    return std::nullopt;
  }
  const Queue* denied_by = lane.status == Lane::Status::Reserved ? line_.reserved_by(lane.head()) : nullptr;
  const Guard* denier = denied_by == nullptr ? nullptr : guards_.of(*denied_by);
  const bool lacks_headroom = decisions_.settled.find_limit_in_the_way(group->first(), group->request()) ||
                              (denier != nullptr && !denier->holder.guards_nodes);
  if (const Time ripe = group->first().taken_in + (lacks_headroom ? kWaitForHeadroom : kWaitForNodes); ripe > now) {
    candidates_.pass_over(lane, ripe);
    return std::nullopt;
  }
  return group;
}

bool Holders::appoint(const Group& group, Lane& lane) {
  const Guard* guard = guards_.appoint(group);
  if (guard == nullptr) {
    const auto needs_neighbours = [](const Pod* pod) {
      return !pod->needs().affinity.empty() || !pod->needs().spread.empty();
    };
    hopes_for_neighbours_ = hopes_for_neighbours_ || std::ranges::any_of(group.members(), needs_neighbours);
    candidates_.pass_over_as_hopeless(lane);
    return false;
  }
  appointed_at_[guard->leaf] = decisions_.journal.now();
  withdraw_departed();
  log(*guard);
  line_.reconsider(guard->pod->id);
  return true;
}

// It spares work that is plainly too large the search, and the cluster its outlook.
bool Holders::fits_no_node(const Group& group) {
  if (!largest_node_) {
    largest_node_.emplace();
    for (const auto& [id, node] : decisions_.state.nodes) largest_node_->raise_to(node.spec.allocatable);
  }
  const auto fits = [this](const Pod* pod) {
    return pod->needs().unsupported.empty() && pod->needs().devices->problem.empty() &&
           pod->request().fits_in(*largest_node_);
  };
  return !std::ranges::all_of(group.members(), fits);
}

bool Holders::withdraw_departed() {
  const State& state = decisions_.state;
  const Seq earlier = state.seq;
  if (guards_.take_freed_for_good()) may_have_hope_ = true;
  for (const auto& [path, members] : guards_.take_departed()) {
    may_have_hope_ = may_have_hope_ || hopes_for_vacancy_;
    if (const Queue* leaf = state.find_queue(path); leaf != nullptr && leaf->holder) {
      const PodId former = leaf->holder->pod;
      decisions_.journal.record(HolderSet{path});
      line_.reconsider(former);
    }
    for (const PodId id : members) {
      const Pod* pod = state.find_pod(id);
      if (pod == nullptr || pod->reserved_node == nullptr || pod->sets_room_aside()) continue;
      decisions_.journal.record(ReservationSet{id});
    }
  }
  return state.seq != earlier;
}

void Holders::log(const Guard& guard) {
  ROTA_CHECK(guard.pod->state == PodState::Pending, "holder " + qualified_name(guard.pod->spec) + " does not wait");
  if (!guard.leaf->holder || !says_the_same(*guard.leaf->holder, guard.holder, decisions_.journal.now())) {
    decisions_.journal.record(HolderSet{guard.leaf->path(), Shared(guard.holder)});
    wakeups_.note(Change::HolderChanged);
  }
  log_nodes(guard);
}

// Equal members are interchangeable, so as many as can keep the node that the log gives them.
void Holders::log_nodes(const Guard& guard) {
  const auto is_logged = [](const auto& entry) { return entry.first->reserved_node_id == entry.second; };
  if (std::ranges::all_of(guard.plan.nodes, is_logged)) return;
  std::map<ShapeId, std::multiset<NodeId>> unclaimed;
  for (const auto& [pod, node] : guard.plan.nodes) unclaimed[pod->shape_id].insert(node);
  std::vector<const Pod*> moving;
  for (const auto& [pod, node] : guard.plan.nodes) {
    if (unclaimed[pod->shape_id].extract(pod->reserved_node_id).empty()) moving.push_back(pod);
  }
  for (const Pod* pod : moving) {
    std::multiset<NodeId>& nodes = unclaimed[pod->shape_id];
    decisions_.journal.record(ReservationSet{pod->id, nodes.extract(nodes.begin()).value(), ReservationKind::Holder});
  }
}

void Holders::pod_changed(const Pod& pod, const PodBefore& before) {
  // Room that was set aside counted as taken for good, whether the pod now gives it up or starts there.
  if (before.reserved_node != nullptr && before.reservation != ReservationKind::Holder) may_have_hope_ = true;
  if (before.node == pod.node && (pod.node == nullptr || before.shape_id == pod.shape_id)) {
    // A service that is told to go will have gone.
    if (pod.state == PodState::Terminating && before.state != pod.state) may_have_hope_ = true;
    return;
  }
  usage_changed_ = true;
  const bool was_lasting = pod.is_foreign() || pod.spec.run_time.is_endless() || pod.spec.placeholder ||
                           before.state == PodState::Terminating;
  if ((before.node != nullptr && was_lasting) || hopes_for_neighbours_) may_have_hope_ = true;
}

void Holders::node_changed(const Node& node) {
  may_have_hope_ = true;
  if (!largest_node_ || node.spec.allocatable.fits_in(*largest_node_)) return;
  largest_node_->raise_to(node.spec.allocatable);
  candidates_.restore_oversized();
}

void Holders::catalog_changed(Kind kind, std::string_view /*key*/) {
  if (kind == Kind::Namespace || kind == Kind::Pod || is_storage(kind) || concerns_devices(kind)) may_have_hope_ = true;
}

}  // namespace rota
