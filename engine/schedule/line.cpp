#include "engine/schedule/line.h"

#include <algorithm>
#include <limits>

#include "engine/model/prefetch.h"
#include "engine/objects/pod_metadata.h"
#include "engine/projector/meters.h"
#include "engine/queues/budget_holds.h"
#include "engine/queues/directives.h"
#include "engine/queues/group.h"
#include "engine/queues/pod_groups.h"
#include "engine/schedule/leader.h"

namespace rota {
namespace {

constexpr std::size_t kMostAsksInSharedLanes = 32;
constexpr std::size_t kArrivalsAhead = 8;
// Under a short half-life, the ticks alone would keep the scheduler busy.
constexpr std::chrono::minutes kReorderingPause(1);

Treatment treatment_of(const App& app) {
  if (is_suspended(app)) return Treatment::Suspended;
  return app.top ? Treatment::First : Treatment::Usual;
}

}  // namespace

Lane* Line::first_open() {
  refresh();
  return order_.first_open();
}

const LaneTable::Leaves& Line::leaves() {
  refresh();
  return lanes_.leaves();
}

void Line::refresh() {
  const State& state = journal_.state();
  if (needs_rebuild_ || generation_ != placer_.generation()) rebuild();
  if (std::exchange(capacity_changed_, false)) order_.touch_all();
  if (order_.advance_to(journal_.now()) && holds_back_by_order()) {
    last_reordering_ = journal_.now();
    lanes_.wake_held_back();
  }
  for (const PodId id : retries_.take_due(journal_.now())) {
    arrivals_.push_back(id);
    wakeups_.note(Change::RetryDue);
  }
  if (!stale_groups_.empty()) follow_groups();
  for (std::size_t index = 0; index < arrivals_.size(); ++index) {
    if (index + kArrivalsAhead < arrivals_.size()) prefetch_entry(state.pods, arrivals_[index + kArrivalsAhead]);
    const PodId id = arrivals_[index];
    const Pod* pod = state.find_pod(id);
    if (pod == nullptr || pod->state != PodState::Pending || pod->app->queue == nullptr) continue;
    leave(id);
    enter(*pod);
  }
  arrivals_.clear();
  for (Applicant* applicant : stale_apps_) {
    reseat(*applicant);
    if (applicant->asks.empty()) applicants_.erase(AppId{applicant->id});
  }
  stale_apps_.clear();
  lanes_.drop_empty_lanes();
  const Placer::Woken woken = placer_.take_woken();
  for (const FitClass* fit : woken.classes) lanes_.wake(fit);
  if (!sieves_.empty()) {
    sieves_.stir(woken);
    while (Lane* lane = sieves_.sift()) lanes_.open(*lane);
  }
  order_.refresh();
}

void Line::follow_groups() {
  for (const GroupId id : std::exchange(stale_groups_, {})) {
    const PodGroup* group = journal_.state().find_group(id);
    if (group == nullptr || group->pending == 0) {
      groups_.erase(id);
      continue;
    }
    const auto seen = groups_.find(id);
    if (seen == groups_.end() ||
        (seen->second.admits_extras == admits_extras(*group) && seen->second.terms == group->terms)) {
      continue;
    }
    reconsider_pods(group->pods);
  }
}

void Line::reconsider_pods(const std::map<PodId, const Pod*>& pods) {
  for (const auto& [id, pod] : pods) {
    if (pod->state == PodState::Pending) arrivals_.push_back(id);
  }
}

void Line::rebuild() {
  needs_rebuild_ = false;
  generation_ = placer_.generation();
  seats_.clear();
  for (const auto& [id, applicant] : applicants_) forget_findings(applicant);
  applicants_.clear();
  stale_apps_.clear();
  arrivals_.clear();
  lanes_.clear();
  order_.clear();
  for (const auto& [app_id, app] : journal_.state().apps) {
    if (!app.pending_by_shape.empty()) reconsider_pods(app.pods);
  }
}

Hold Line::hold_of(const Pod& pod) {
  if (pod.doom) return Hold::Doomed;
  if (pod.retry_at > journal_.now()) {
    retries_.set(pod.id, pod.retry_at);
    return Hold::BackingOff;
  }
  if (pod.spec.placeholder) return pod.app->gang.phase == GangPhase::Gathering ? Hold::Gang : Hold::Doomed;
  if (waits_for_gang(*pod.app)) return Hold::ForGang;
  if (awaiting_placeholder_.contains(pod.id)) return Hold::ForPlaceholder;
  if (pod.group != nullptr) {
    const bool is_open_to_extras = admits_extras(*pod.group);
    groups_.insert_or_assign(pod.group_id, GroupSeen{is_open_to_extras, pod.group->terms});
    if (pod.pick == Pick::None && !is_open_to_extras) return Hold::ForGroup;
  }
  if (is_gang_member(pod)) return Hold::Gang;
  if (pod.sets_room_aside()) return Hold::Preempting;
  const Shared<Holder>& holder = pod.app->queue->holder;
  return holder && holder->pod == pod.id ? Hold::Holder : Hold::None;
}

void Line::enter(const Pod& pod) {
  Applicant& applicant = applicants_[pod.app_id];
  if (applicant.app == nullptr) {
    applicant.app = pod.app;
    applicant.id = pod.app_id;
    applicant.tenant.leaf = &order_.branch_of(*pod.app->queue);
    applicant.waits_for_gang = waits_for_gang(*pod.app);
  }
  const Hold hold = hold_of(pod);
  std::shared_ptr<FitClass> fit = hold == Hold::Gang ? nullptr : placer_.classify(pod);
  const Lengths lengths = hold == Hold::Gang ? Lengths() : lengths_of(pod.spec.run_time);
  const bool is_owned = hold != Hold::Gang && is_owned_by_pod(pod);
  const GangId gang = hold == Hold::Gang       ? gang_id_of(pod)
                      : hold == Hold::ForGroup ? gang_id_of(*pod.group)
                                               : GangId::None;
  const bool is_mending = hold == Hold::Gang && pod.pick == Pick::ToMend;
  const std::size_t exemption = journal_.state().meters && hold != Hold::Gang ? claim_to_exemption(pod) : 0;
  Ask& ask = applicant.asks[{gang, hold, fit.get(), lengths, is_owned, is_mending, exemption}];
  ask.exemption = exemption;
  ask.gang = gang;
  ask.is_mending = is_mending;
  ask.lengths = lengths;
  ask.is_owned_by_pod = is_owned;
  ask.fit = std::move(fit);
  ask.hold = hold;
  const auto place = ask.pods.emplace_hint(ask.pods.end(), pod.id, &pod);
  if (pod.id <= ask.told_up_to) ask.told_up_to = PodId::None;
  applicant.priorities.replace(std::nullopt, pod.priority());
  seats_.emplace(pod.id, Seat{&applicant, &ask, place, pod.priority()});
  touch(applicant, &ask);
}

void Line::leave(PodId pod) {
  const auto found = seats_.find(pod);
  if (found == seats_.end()) return;
  const Seat seat = found->second;
  seats_.erase(found);
  if (pod <= seat.ask->demand_up_to && seat.ask->demanding > 0) --seat.ask->demanding;
  // The pod behind it is likely to go next.
  if (const auto next = seat.ask->pods.erase(seat.place); next != seat.ask->pods.end()) prefetch_whole(*next->second);
  seat.applicant->priorities.replace(seat.priority, std::nullopt);
  touch(*seat.applicant, seat.ask);
}

void Line::touch(Applicant& applicant, Ask* ask) {
  if (ask != nullptr && (applicant.stale_asks.empty() || applicant.stale_asks.back() != ask)) {
    applicant.stale_asks.push_back(ask);
  }
  if (!std::exchange(applicant.stale, true)) stale_apps_.push_back(&applicant);
}

void Line::touch(const App& app) {
  const auto found = applicants_.find(app.id);
  if (found == applicants_.end()) return;
  found->second.originator_holds_node = false;
  touch(found->second);
}

void Line::forget_findings(const Applicant& applicant) {
  for (const auto& [key, ask] : applicant.asks) {
    if (ask.is_reported) forget_(ask);
  }
}

LaneTable::Tenant Line::tenant_of(Applicant& applicant) const {
  const App& app = *applicant.app;
  Branch& leaf = *applicant.tenant.leaf;
  LaneTable::Tenant tenant{
      .leaf = &leaf, .treatment = treatment_of(app), .needs_slot = leaf.limits_apps && !app.holds_slot()};
  // Spent budgets may keep users off different models of GPU.
  if (leaf.limits_users || leaf.users || applicant.is_under_spent_budget) tenant.user = app.spec->user;
  if (leaf.limits_users) tenant.group = app.group;
  if (app.real.holding() == 0) return tenant;
  if (!applicant.has_generated_id) applicant.has_generated_id = is_generated_app_id(*app.spec);
  bool is_led_by_originator = applicant.originator_holds_node;
  if (!is_led_by_originator) {
    const Pod* leader = *applicant.has_generated_id ? nullptr : find_leader(journal_.state(), app, nullptr);
    if (leader == nullptr || leader->node == nullptr) return tenant;
    is_led_by_originator = leader->spec.uid == app.spec->originator_uid;
    applicant.originator_holds_node = is_led_by_originator && leader->app == &app;
  }
  const bool is_large = applicant.asks.size() > kMostAsksInSharedLanes || applicant.tenant.sole_app != AppId::None;
  if (is_large && is_led_by_originator) tenant.sole_app = app.id;
  tenant.may_have_driver = true;
  return tenant;
}

void Line::count_in_leaf(Applicant& applicant, std::optional<std::int32_t> priority) {
  Branch& leaf = *applicant.tenant.leaf;
  leaf.priorities.replace(std::exchange(applicant.priority, priority), priority);
  order_.touch(leaf);
}

void Line::reseat(Applicant& applicant) {
  const std::optional<std::int32_t> priority = applicant.priorities.highest();
  const bool is_renewed = std::exchange(applicant.is_renewed, false);
  applicant.stale = false;
  if (is_renewed) {
    forget_findings(applicant);
    count_in_leaf(applicant, std::nullopt);
    if (priority) applicant.tenant.leaf = &order_.branch_of(*applicant.app->queue);
  }

  // Without a pending pod the application may have left its queue.
  const bool may_be_held = journal_.state().meters || applicant.is_under_spent_budget;
  const bool changes_holds = priority && may_be_held && follow_budgets(applicant, is_renewed);
  LaneTable::Tenant tenant = priority ? tenant_of(applicant) : applicant.tenant;
  AppRank rank = priority ? rank_of(*applicant.app, *priority) : applicant.rank;
  count_in_leaf(applicant, tenant.treatment == Treatment::Suspended ? std::nullopt : priority);
  const bool changes_lanes = is_renewed || changes_holds || tenant != applicant.tenant;
  std::vector<Ask*>& stale = applicant.stale_asks;
  if (changes_lanes || rank != applicant.rank) {
    stale.clear();
    for (auto& [key, ask] : applicant.asks) stale.push_back(&ask);
  } else if (stale.size() > 1) {
    std::ranges::sort(stale);
    stale.erase(std::ranges::unique(stale).begin(), stale.end());
  }
  applicant.tenant = std::move(tenant);
  applicant.rank = std::move(rank);

  // All leave their old ranks before any takes a new one, since a pod may have gone from one ask to another.
  if (changes_lanes || stale.size() > 1) {
    for (Ask* ask : stale) lanes_.unseat(*ask);
  }
  for (Ask* ask : stale) {
    if (ask->pods.empty()) {
      lanes_.unseat(*ask);
      if (ask->is_reported) forget_(*ask);
      applicant.asks.erase(
          {ask->gang, ask->hold, ask->fit.get(), ask->lengths, ask->is_owned_by_pod, ask->is_mending, ask->exemption});
      continue;
    }
    note_news(*ask);
    PodRank first{applicant.rank, -std::int64_t{ask->head().priority()}, ask->head().id};
    if (ask->is_mending) first.app.top = std::numeric_limits<std::int64_t>::min();
    if (ask->lane != nullptr) {
      lanes_.rerank(*ask, std::move(first));
    } else {
      ask->rank = std::move(first);
      lanes_.seat(*ask, applicant.tenant);
    }
    // A budget for one model of GPU holds no lane, but may have parked it.
    const bool may_have_more_nodes = is_renewed && renews_pods_ && ask->lane->status == Lane::Status::Lacking;
    if (may_have_more_nodes || (ask->hold == Hold::Gang && !ask->head().spec.placeholder)) retry(*ask);
  }
  stale.clear();

  if (!applicant.waits_for_gang) return;
  for (auto& [key, ask] : applicant.asks) note_news(ask);
  const auto gang =
      applicant.asks.find({GangId{static_cast<Seq>(applicant.id)}, Hold::Gang, nullptr, {}, false, false, 0});
  if (gang != applicant.asks.end()) retry(gang->second);
}

void Line::retry(const Ask& ask) {
  lanes_.open(*ask.lane);
  candidates_.restore(*ask.lane);
}

void Line::note_group_news(const PodGroup& group) {
  const auto applicant = applicants_.find(group.app);
  if (applicant == applicants_.end()) return;
  std::map<AskKey, Ask>& asks = applicant->second.asks;
  const GangId gang = gang_id_of(group);
  for (auto ask = asks.lower_bound({gang, Hold::None, nullptr, {}, false, false, 0});
       ask != asks.end() && ask->second.gang == gang; ++ask) {
    note_news(ask->second);
  }
}

void Line::note_news(Ask& ask) {
  if (!ask.in_news.is_linked()) news_.push_back(ask);
}

Ask* Line::ask_of(PodId pod) const {
  const auto seat = seats_.find(pod);
  return seat == seats_.end() ? nullptr : seat->second.ask;
}

void Line::park(Lane& lane, const Group& group, const Setback& setback, const Denial* denial) {
  const auto serial_of_sieve = [&lane] { return lane.sieve != nullptr ? lane.sieve->serial : 0; };
  const std::uint64_t earlier = serial_of_sieve();
  std::optional<Mooring> mooring = find_mooring(decisions_, lane, group, setback, denial != nullptr);
  // A sieve knows neither past shares nor spent models, so it must not hold lanes that those tell apart.
  if (mooring && decisions_.state.meters && (lane.user != nullptr || is_under_a_spent_budget(group.app()))) {
    mooring->berth.kin += '\n' + group.app().spec->user;
  }
  lanes_.park(lane, std::move(mooring), setback, denial);
  if (earlier == serial_of_sieve() && earlier != 0 && group.first().spec.claims->empty()) return;
  note_news(*lane.asks.begin()->second);
}

void Line::hold_back(Lane& lane, const Group& group, const Denial& denial) {
  if (!lanes_.skip(lane, denial)) park(lane, group, {.lacks_nodes = true}, &denial);
}

bool Line::has_better_claim(const Queue& first, const Queue& second) {
  return QueueOrder::has_better_claim(order_.branch_of(first), order_.branch_of(second));
}

bool Line::precedes(const Pod& first, const Pod& second) const {
  const Ask* left = ask_of(first.id);
  const Ask* right = ask_of(second.id);
  if (left == nullptr || right == nullptr) return false;
  if (left->lane == nullptr || right->lane == nullptr) return left->rank < right->rank;
  return QueueOrder::precedes(*left->lane, left->rank, *right->lane, right->rank);
}

std::optional<Time> Line::next_reordering() const {
  const std::optional<Time> tick = holds_back_by_order() ? order_.next_tick() : std::nullopt;
  if (!tick) return std::nullopt;
  return std::max(*tick, last_reordering_ + kReorderingPause);
}

const Queue* Line::reserved_by(const Pod& pod) const {
  const Ask* ask = ask_of(pod.id);
  return ask == nullptr || ask->lane == nullptr || ask->lane->sieve == nullptr ? nullptr : ask->lane->sieve->denied_by;
}

void Line::note_vacancy(const Queue& leaf) {
  if (Branch* branch = order_.find(leaf)) candidates_.note_news(*branch);
}

void Line::set_awaits_placeholder(PodId pod, bool awaits) {
  if (awaits) {
    awaiting_placeholder_.insert(pod);
  } else {
    awaiting_placeholder_.erase(pod);
  }
  arrivals_.push_back(pod);
}

}  // namespace rota
