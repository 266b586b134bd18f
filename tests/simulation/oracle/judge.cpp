#include "tests/simulation/oracle/judge.h"

#include <algorithm>

#include "tests/simulation/oracle/instruction_checks.h"
#include "tests/simulation/oracle/preemption_checks.h"
#include "tests/simulation/oracle/room_checks.h"
#include "tests/simulation/oracle/victims.h"

namespace rota::oracle {
namespace {

// The scheduler may pause for a second before it appoints a holder, and for one for each holder before it logs them.
constexpr Duration kTimeToReact = secs(2);
constexpr Duration kShortestRest = secs(6);

const PodMoved* as_placement(const Event& event) {
  const auto* move = std::get_if<PodMoved>(&event);
  return move != nullptr && move->to == PodState::Allocated && move->cause == Cause::Scheduled ? move : nullptr;
}

const ReservationSet* as_win(const Event& event) {
  const auto* set = std::get_if<ReservationSet>(&event);
  return set != nullptr && set->node != NodeId::None && set->kind == ReservationKind::Preemption ? set : nullptr;
}

// One whose bind was not sent yet is only put back in line.
std::optional<PodId> victim_in(const Event& event, bool of_quota) {
  if (const auto* doomed = std::get_if<PodDoomed>(&event);
      doomed != nullptr && doomed->doom->cause == Cause::Preempted) {
    if ((doomed->doom->rule == PreemptionRule::Quota) == of_quota) return doomed->pod;
  }
  const auto* move = std::get_if<PodMoved>(&event);
  if (move == nullptr || move->to != PodState::Pending || move->cause != Cause::Preempted) return std::nullopt;
  return move->detail.empty() == of_quota ? std::optional(move->pod) : std::nullopt;
}

struct Seating {
  Work work;
  Seats seats;
};

// The pod of the first event, or its whole gang, with the nodes that the events give them. A group's extras are part of
// it if they come before the last member that it needs.
template <typename Read>
Seating read_seating(const Picture& picture, std::span<const Event> events, std::set<const Event*>& judged, Read read) {
  const SeenPod& first = picture.pods.at(read(events.front())->pod);
  const Work due = picture.work_of(first);
  if (due.members.empty())
    throw Breach(Check::GroupIsPlacedWhole, first.name + " gets room, though members are missing");
  std::map<std::pair<int, PodId>, int> nodes;  // By set.
  std::size_t left = due.members.size();
  for (const Event& event : events) {
    const auto* seen = read(event);
    if (seen == nullptr) continue;
    const auto pod = picture.pods.find(seen->pod);
    if (left == 0 || pod == picture.pods.end() ||
        (!due.has(seen->pod) && (first.group == nullptr || pod->second.group != first.group)))
      break;
    left -= due.has(seen->pod) ? 1 : 0;
    judged.insert(&event);
    nodes[{pod->second.set->id, seen->pod}] = picture.node_of(seen->node);
  }
  Seating seating{{.purpose = due.purpose}};
  for (const auto& [member, node] : nodes) {
    seating.work.members.push_back(&picture.pods.at(member.second));
    seating.seats.push_back(node);
  }
  return seating;
}

}  // namespace

void Judge::see(const Frame& frame) {
  judge_rest(frame.time);
  judged_.clear();
  for (std::span<const Event> rest = frame.events; !rest.empty(); rest = rest.subspan(1)) {
    const Event& event = rest.front();
    if (!judged_.contains(&event)) {
      if (as_placement(event) != nullptr) judge_placement(rest);
      if (as_win(event) != nullptr) judge_preemption(rest);
      if (victim_in(event, /*of_quota=*/true)) judge_shedding(rest);
    }
    gangs_.see(event);
    picture_.take_in(event);
  }
}

void Judge::see(const Upset& upset, Time time) {
  if (upset.queue == kNone) return;
  judge_rest(time);
  picture_.change(upset);
  gangs_.excuse_killers();
}

void Judge::see_the_end() { judge_rest(picture_.now + std::chrono::days(30)); }

void Judge::judge_placement(std::span<const Event> events) {
  const auto [work, seats] = read_seating(picture_, events, judged_, as_placement);
  check_not_stopped(picture_, work, coverage_);
  check_top_goes_first(picture_, work, coverage_);
  gangs_.see_placement(work);
  check_placement(picture_, work, seats, coverage_);
  check_won_room(picture_, work, seats, coverage_);
}

void Judge::judge_preemption(std::span<const Event> events) {
  const auto [asker, seats] = read_seating(picture_, events, judged_, as_win);
  check_not_stopped(picture_, asker, coverage_);
  Pods victims;
  for (const Event& event : events) {
    if (as_placement(event) != nullptr || (as_win(event) != nullptr && !asker.has(as_win(event)->pod))) break;
    if (const std::optional<PodId> victim = victim_in(event, /*of_quota=*/false))
      victims.push_back(&picture_.pods.at(*victim));
  }
  check_preemption(picture_, asker, seats, victims, coverage_);
  if (!victims.empty()) gangs_.see_victims_for(asker);
}

void Judge::judge_shedding(std::span<const Event> events) {
  const SeenPod& first = picture_.pods.at(*victim_in(events.front(), /*of_quota=*/true));
  check_quota_victim(picture_, first, coverage_);
  for (const SeenPod* pod : fate_sharers(picture_, first)) {
    const auto found = std::ranges::find_if(
        events, [pod](const Event& event) { return victim_in(event, /*of_quota=*/true) == pod->id; });
    if (found == events.end()) throw Breach(Check::GangDiesWhole, first.name + " is shed without " + pod->name);
    judged_.insert(&*found);
  }
}

void Judge::judge_rest(Time until) {
  const Time since = picture_.now;
  if (until - since >= kShortestRest && !picture_.pods.empty()) {
    picture_.now = until - kTimeToReact;
    const std::vector<Work> waiting = picture_.waiting_work();
    check_stopped_work(picture_, coverage_);
    check_idle_room(picture_, waiting, since, coverage_);
    check_holders(picture_, waiting, coverage_);
    gangs_.check_at_rest(waiting);
    check_askers(picture_, waiting, since, coverage_);
    check_excess(picture_, since, coverage_);
  }
  picture_.now = until;
}

}  // namespace rota::oracle
