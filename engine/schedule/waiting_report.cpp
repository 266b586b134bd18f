#include "engine/schedule/waiting_report.h"

#include <fmt/core.h>

#include <algorithm>

namespace rota {
namespace {

constexpr Duration kPause{20};
constexpr std::size_t kMostAsksOfShortLine = 32;
constexpr std::int64_t kMostPodsOfShortLine = 1000;
constexpr std::size_t kAsksOfLongReport = 100;
constexpr std::size_t kAsksPerReport = 2000;
constexpr Duration kShortestRest = std::chrono::seconds(1);
constexpr Duration kRestForEachAsk{50};
constexpr std::size_t kNodesWorthAnAsk = 200;
constexpr Duration kLongestRest = std::chrono::minutes(1);
constexpr Duration kMostPatience = std::chrono::minutes(10);

std::int64_t pending_pods(const State& state) { return state.real_pods.pending() + state.placeholders.pending(); }

// The refusal will likely come again, so it stays on the pod while that waits for something else.
Shared<PodNote> with_last_refusal(PodNote note, const Pod& pod) {
  const std::string refusal = "; earlier, " + describe(pod.cause, *pod.detail);
  note.condition.message += refusal;
  note.causes += refusal;
  return Shared(std::move(note));
}

}  // namespace

WaitingReport::WaitingReport(const Decisions& decisions, Line& line, const Wakeups& wakeups, PodNotes& notes)
    : decisions_(decisions),
      line_(line),
      unannounced_(wakeups, {Change::RetryDue, Change::HolderChanged}),
      notes_(notes) {
  line.on_removing([this](const Ask& ask) { forget(ask); });
}

void WaitingReport::pod_changed(const Pod& pod, const PodBefore& before) {
  const bool moved = before.node != pod.node || before.shape_id != pod.shape_id;
  if (moved || pod.state == PodState::Terminating || before.labels != pod.spec.labels) {
    causes_.note_new_occupancy();
    stale_ = true;
  }
  if (pod.state != PodState::Pending && before.state != PodState::Pending) return;
  stale_ = true;
  if (pod.state != before.state) ++credit_;
  if (before.state == PodState::Pending && (pod.state != PodState::Pending || before.shape_id != pod.shape_id)) {
    log_.note_departure(pod, before.shape_id);
  }
}

void WaitingReport::config_changed() {
  stale_ = true;
  patience_ = kLeastPatience;
}

void WaitingReport::catalog_changed(Kind kind, std::string_view /*key*/) {
  if (kind == Kind::Namespace || kind == Kind::Pod || is_storage(kind)) note_new_surroundings();
  if (kind == Kind::ResourceClaim) {
    causes_.note_new_occupancy();
    stale_ = true;
  } else if (concerns_devices(kind)) {
    note_new_surroundings();
  }
}

void WaitingReport::note_new_surroundings() {
  causes_.note_new_surroundings();
  stale_ = true;
}

void WaitingReport::forget(const Ask& ask) {
  ask.is_reported = false;
  told_.erase(&ask);
  rations_.withdraw(ask);
  cohorts_.leave(ask);
}

std::optional<Time> WaitingReport::next_due() const {
  if (line_.is_empty()) return std::nullopt;
  if (stale_ || unannounced_.is_awake() || round_ || line_.has_news()) return not_before_;
  return next_round_ ? std::optional(std::max(*next_round_, not_before_)) : std::nullopt;
}

bool WaitingReport::has_time() const { return steps_ < kAsksPerReport && causes_.has_time(); }

void WaitingReport::run(bool binds_wait) {
  const Time now = decisions_.journal.now();
  const std::optional<Time> due = next_due();
  if (line_.is_empty()) causes_.clear();
  if (!due || *due > now || (binds_wait && std::exchange(may_yield_, false))) return;
  const std::int64_t pods = pending_pods(decisions_.state);
  credit_ = std::min(credit_, pods);
  is_short_ = line_.asks() <= kMostAsksOfShortLine && pods <= kMostPodsOfShortLine;
  if (std::exchange(stale_, false) || unannounced_.is_awake()) {
    next_round_ = earliest(next_round_, is_short_ ? now : rested_at_);
  }
  unannounced_.sleep();
  causes_.begin();
  steps_ = 0;
  for (const PodId id : log_.take_successors()) line_.note_news(*line_.ask_of(id));

  if (!round_ && next_round_ && *next_round_ <= now) {
    next_round_.reset();
    round_ = Round();
  }
  if (round_ && is_short_) list_whole_line();
  report_news();
  if (round_) go_on_with_round();
  if (const std::optional<Time> recheck = causes_.recheck()) {
    next_round_ = earliest(next_round_, is_short_ ? *recheck : std::max(*recheck, rested_at_));
  }
  may_yield_ = steps_ >= kAsksOfLongReport;
  not_before_ = now + kPause;
}

void WaitingReport::list_whole_line() {
  round_.reset();
  patience_ = kLeastPatience;
  rations_.clear();
  line_.news().clear();
  std::vector<Ask*> asks;
  for (const auto& [path, leaf] : line_.leaves()) {
    for (const auto& [serial, lane] : leaf->lanes) {
      for (const auto& [rank, ask] : lane->asks) asks.push_back(ask);
    }
  }
  std::ranges::sort(asks, [](const Ask* left, const Ask* right) {
    return QueueOrder::precedes(*left->lane, left->rank, *right->lane, right->rank);
  });
  for (Ask* ask : asks) line_.note_news(*ask);
}

void WaitingReport::report_news() {
  for (Line::AskList& news = line_.news(); !news.empty() && (is_short_ || has_time());) report(news.front());
}

void WaitingReport::report(Ask& ask) {
  ask.in_news.unlink();
  std::optional<Finding> found = causes_.find(ask);
  if (!found) return;
  const bool is_new = !std::exchange(ask.is_reported, true);
  Told& told = told_[&ask];
  const bool is_same = is_new || found->says_the_same(told.finding);
  const bool is_own = found->is_own || told.finding.is_own;
  // What is true of its claims is so for the rest of its lane, which no sample stands for.
  if (const auto next = std::next(ask.place); is_own && !is_same && next != ask.lane->asks.end()) {
    line_.note_news(*next->second);
  }
  if (std::exchange(told.is_outdated, false) || is_same || is_own || is_short_) {
    told.finding = std::move(*found);
  } else {
    cohorts_.suspect(ask);
    next_round_ = earliest(next_round_, rested_at_);
  }
  if (told.finding.is_own) {
    cohorts_.leave(ask);
    // Its lane may have been parked for lack of room, before this cause arose.
    if (ask.fit) decisions_.placer.watch_volumes(*ask.fit);
  } else {
    cohorts_.join(ask, told.finding);
  }
  log_.log(ask, told.finding);
  tell(ask, is_new);
}

void WaitingReport::tell(Ask& ask, bool is_new) {
  ++steps_;
  Told& told = told_.at(&ask);
  Shared<PodNote> overflow = told.finding.overflow;
  const std::size_t demanding = ration(ask, told.finding, is_new, overflow);
  tell_pods(ask, told, demanding, overflow);
}

std::size_t WaitingReport::ration(Ask& ask, const Finding& finding, bool is_new, Shared<PodNote>& overflow) {
  using Demand = Finding::Demand;
  if (finding.demand == Demand::None || finding.demand == Demand::All) {
    rations_.withdraw(ask);
    return finding.demand == Demand::All ? ask.pods.size() : 0;
  }
  const std::size_t wanted = finding.demand == Demand::EachWithinQuota ? ask.pods.size() : 1;
  std::optional<Shortfall> shortfall = rations_.serve(ask, finding.request, wanted);
  // A newcomer takes the rations of those behind it.
  while (Ask* last = shortfall && is_new ? rations_.served_behind(ask) : nullptr) {
    rations_.withdraw(*last);
    line_.note_news(*last);
    shortfall = rations_.serve(ask, finding.request, wanted);
  }
  if (!shortfall) return ask.pods.size();
  if (!overflow) {
    overflow = note_on_limit(decisions_.state, *ask.head().app, obstacle_of(*shortfall), finding.request, true);
  }
  return shortfall->fitting;
}

// Visits only the pods whose note can differ from the one that they were last given.
void WaitingReport::tell_pods(const Ask& ask, Told& told, std::size_t demanding, const Shared<PodNote>& overflow) {
  const Shared<PodNote>& demand = told.finding.note;
  const auto give = [&](const Pod& pod, const Shared<PodNote>& note) {
    if (ask.hold == Hold::BackingOff && ask.lane->treatment != Treatment::Suspended) {
      const std::string message = describe(pod.cause, *pod.detail);
      notes_.set_note(pod, make_note(kErrorReason, message, message));
    } else if (note) {
      notes_.set_note(pod, pod.cause == Cause::BindRefused ? with_last_refusal(*note, pod) : note);
    }
  };
  std::string notes = fmt::format("{}|{}|{}", demand->condition.reason, demand->causes, overflow->causes);
  if (std::exchange(told.notes, notes) != notes || ask.told_up_to == PodId::None) {
    ask.told_up_to = ask.demand_up_to = PodId::None;
    ask.demanding = 0;
  }
  auto edge = ask.pods.upper_bound(ask.demand_up_to);
  for (; ask.demanding < demanding; ++ask.demanding) give(*edge++->second, demand);
  for (; ask.demanding > demanding; --ask.demanding) give(*(--edge)->second, overflow);
  ask.demand_up_to = edge == ask.pods.begin() ? PodId::None : std::prev(edge)->first;
  for (auto rest = ask.pods.upper_bound(std::max(ask.told_up_to, ask.demand_up_to)); rest != ask.pods.end(); ++rest) {
    give(*rest->second, overflow);
  }
  ask.told_up_to = ask.pods.rbegin()->first;
}

void WaitingReport::go_on_with_round() {
  const auto effort = [this] { return steps_ + causes_.steps() / kNodesWorthAnAsk; };
  const std::size_t earlier = effort();
  const bool is_over = check_all();
  round_->effort += effort() - earlier;
  if (!is_over) return;
  if (round_->has_told_anew) {
    patience_ = std::clamp(credit_ < 0 ? patience_ * 2 : patience_ / 2, kLeastPatience, kMostPatience);
  }
  credit_ = std::max<std::int64_t>(credit_, 0);
  const Duration rest = kRestForEachAsk * static_cast<std::int64_t>(round_->effort);
  rested_at_ = decisions_.journal.now() + std::clamp(rest, kShortestRest, kLongestRest);
  if (next_round_) next_round_ = std::max(*next_round_, rested_at_);
  round_.reset();
}

bool WaitingReport::check_all() {
  while (Cohorts::Cohort* cohort = cohorts_.after(round_->last_cohort)) {
    if (!has_time()) return false;
    round_->last_cohort = cohort->serial;
    check(*cohort);
  }
  const Rations::Shares& shares = rations_.shares();
  while (true) {
    const auto next = round_->last_share ? shares.upper_bound(*round_->last_share) : shares.begin();
    if (next == shares.end()) break;
    Rations::Shares::key_type share = next->first;
    even_out(share);
    if (!has_time()) return false;
    round_->last_share = std::move(share);
  }
  return true;
}

void WaitingReport::check(Cohorts::Cohort& cohort) {
  const Time now = decisions_.journal.now();
  const std::vector<Ask*> samples = Cohorts::take_samples(cohort);
  const auto changed = std::ranges::find_if(samples, [this](const Ask* ask) {
    ++steps_;
    return !causes_.find(*ask)->says_the_same(told_.at(ask).finding);
  });
  if (changed == samples.end()) return cohort.doubted_since.reset();
  if (!cohort.doubted_since) cohort.doubted_since = now;
  if (now < *cohort.doubted_since + patience_) {
    cohorts_.suspect(**changed);
    next_round_ = earliest(next_round_, *cohort.doubted_since + patience_);
    return;
  }
  cohort.doubted_since.reset();
  std::vector<Ask*> members;
  for (const auto& [place, ask] : cohort.members) {
    told_.at(ask).is_outdated = true;
    credit_ -= std::ssize(ask->pods);
    members.push_back(ask);
  }
  std::ranges::sort(members, std::less(), [](const Ask* ask) -> const PodRank& { return ask->rank; });
  for (Ask* ask : members) line_.note_news(*ask);
  round_->has_told_anew = true;
}

void WaitingReport::even_out(const Rations::Shares::key_type& share) {
  const auto moves = [&](bool gives) {
    const auto found = rations_.shares().find(share);
    if (found == rations_.shares().end() || !has_time()) return false;
    const auto& asks = gives ? found->second.unserved : found->second.served;
    if (asks.empty()) return false;
    Ask& ask = gives ? *asks.begin()->second : *asks.rbegin()->second;
    const std::size_t earlier = rations_.portions(ask);
    tell(ask, /*is_new=*/false);
    return gives ? rations_.portions(ask) > earlier : rations_.portions(ask) < earlier;
  };
  while (moves(/*gives=*/false)) continue;
  while (moves(/*gives=*/true)) continue;
}

}  // namespace rota
