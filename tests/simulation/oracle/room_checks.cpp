#include "tests/simulation/oracle/room_checks.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "tests/simulation/oracle/order.h"

namespace rota::oracle {
namespace {

constexpr Duration kHour = std::chrono::hours(1);  // Patience, and the run time of a pod of which nothing is known.
constexpr Duration kLongestWaitToHold = secs(30);

struct SeenHolder {
  const Holder* logged = nullptr;
  Work work;

  Scope scope() const { return {queue_at(logged->top_queue), logged->guards_nodes, /*user_limits=*/false}; }
};

// By priority, and then by age.
std::vector<SeenHolder> ranked_holders(const Picture& picture) {
  std::vector<SeenHolder> holders;
  for (const auto& [leaf, holder] : picture.holders) {
    const SeenPod& pod = picture.pods.at(holder.pod);
    if (pod.waits() && pod.won_node == kNone && !picture.is_stopped(*pod.app))
      holders.push_back({&holder, picture.work_of(pod)});
  }
  std::ranges::sort(holders, {}, [](const SeenHolder& each) {
    return std::tuple(-each.work.workload().priority, each.logged->rank);
  });
  return holders;
}

Floor with_only_services(const Picture& picture, const SeenPod* and_also = nullptr) {
  return {picture, [&](const SeenPod& pod) { return (pod.is_service() && pod.stays()) || &pod == and_also; }};
}

const SeenPod* running_driver_of(const Picture& picture, const Work& work) {
  const Pods drivers =
      picture.pods_where([&](const SeenPod& pod) { return pod.app == &work.app() && pod.is_driver() && pod.stays(); });
  return drivers.empty() ? nullptr : drivers.front();
}

// Unset where the scheduler may reckon otherwise: for a placeholder, and for a pod that has outlived an estimate.
std::optional<Time> latest_end(const Picture& picture, const SeenPod& pod) {
  if (picture.is_leaving(pod)) return picture.now;
  if (pod.is_placeholder || pod.state == PodState::Terminating) return std::nullopt;
  if (pod.is_service()) return Time::max();
  const Duration estimate = pod.prediction > Duration::zero() ? pod.prediction : kHour;
  const Time end = pod.placed + (pod.set->limit > 0 ? secs(pod.set->limit) : estimate);
  return end > picture.now ? std::optional(end) : std::nullopt;
}

struct Due {
  Time time;
  Floor floor;  // As it is then.
};

// For the holder that ranks first. Unset if it cannot be told, or is never.
std::optional<Due> find_due(const Picture& picture, const Work& holder, const Scope& scope) {
  if (picture.has_preemptors() || holder.has_affinity()) return std::nullopt;
  std::set<Time> times{picture.now};
  for (const auto& [id, pod] : picture.pods) {
    if (pod.node == kNone) continue;
    const std::optional<Time> end = latest_end(picture, pod);
    if (!end || holder.is_pinned_by(pod)) return std::nullopt;
    if (*end != Time::max()) times.insert(*end);
  }
  for (const Time time : times) {
    Floor floor(picture, [&](const SeenPod& pod) { return latest_end(picture, pod) > time; });
    if (floor.fits(holder, scope)) return Due{time, std::move(floor)};
  }
  return std::nullopt;
}

bool leaves_room(Floor floor, const Work& work, const Seats& seats, const Work& holder, const Scope& scope) {
  floor.add(work, seats);
  return floor.fits(holder, scope);
}

bool asks_for_more(const Work& one, const Work& other) {
  return one.members.size() > other.members.size() ||
         std::ranges::any_of(kResources, [&](std::size_t each) { return one.size()[each] > other.size()[each]; });
}

// The rule by which the holder may not keep the work out, wherever that goes.
std::optional<Check> find_override(const Picture& picture, const Work& work, const SeenHolder& holder) {
  if (outranks(work, holder.work)) return Check::PriorityPasses;
  const int entitling = Floor::as_it_is(picture).entitling_queue(work);
  if (entitling != kNone && !is_under(holder.work.queue(), entitling)) return Check::GuaranteePasses;
  if (!asks_for_more(holder.work, work) && has_better_claim(picture, work.queue(), holder.work.queue()) == true)
    return Check::ShareIsKept;
  const SeenPod* driver = running_driver_of(picture, work);
  if (driver != nullptr && !holder.work.has_affinity() && !picture.has_preemptors() &&
      !with_only_services(picture, driver).fits(holder.work, holder.scope())) {
    return Check::ExecutorPasses;
  }
  return std::nullopt;
}

bool is_plainly_harmless(const Work& work, const SeenHolder& holder, Time start) {
  if (holder.logged->out_of_patience || !is_under(work.queue(), holder.scope().top_queue)) return true;
  const auto ends_in_time = [&](const PodSet& set) {
    return set.limit > 0 && start + secs(set.limit) < holder.logged->due;
  };
  return work.is_gang() ? std::ranges::all_of(work.workload().sets, ends_in_time) : ends_in_time(*work.first().set);
}

Check promise_of_room_to(const Work& work) {
  if (std::ranges::any_of(work.members, [](const SeenPod* pod) { return pod->level() != Level::Cluster; }))
    return Check::DomainIsFound;
  if (!work.is_gang()) return Check::RoomIsUsed;
  return work.first().is_placeholder ? Check::GangFits : Check::GroupFits;
}

// The work fits, and waits. Throws unless some holder may be the reason.
void require_a_holder_in_the_way(const Picture& picture, const Work& work, Time since) {
  const std::vector<SeenHolder> holders = ranked_holders(picture);
  const auto own = std::ranges::find_if(holders, [&](const SeenHolder& each) { return work.has(each.logged->pod); });
  Check broken = promise_of_room_to(work);
  if (picture.queues[work.queue()].max != picture.setup.queues[work.queue()].max) broken = Check::NewQuotaCounts;
  std::vector<const SeenHolder*> in_the_way;
  for (auto holder = holders.begin(); holder != own; ++holder) {
    if (const std::optional<Check> rule = find_override(picture, work, *holder)) {
      broken = *rule;
    } else if (is_plainly_harmless(work, *holder, since)) {
      broken = Check::HarmlessPasses;
    } else {
      in_the_way.push_back(&*holder);
    }
  }
  if (in_the_way.empty()) throw Breach(broken, work.name() + " fits, and no holder may keep it out");

  // Younger holders plan round the first, in ways that no promise fixes.
  const SeenHolder& first = holders.front();
  if (in_the_way.back() != &first) return;
  const std::optional<Due> due = find_due(picture, first.work, first.scope());
  if (!due) return;
  const auto is_harmless = [&](const Seats& seats) {
    return leaves_room(due->floor, work, seats, first.work, first.scope());
  };
  // A pod needs one harmless node. A gang is promised only some placement, so all must be harmless.
  Floor floor = Floor::as_it_is(picture);
  if (work.is_searched_for() ? !floor.can_seat(work, std::not_fn(is_harmless)) : floor.can_seat(work, is_harmless)) {
    throw Breach(Check::HarmlessPasses, fmt::format("{} fits, and leaves room for {}", work.name(), first.work.name()));
  }
}

// Whether it is sure to qualify as a holder, once it has waited long enough.
bool would_starve(const Picture& picture, const Work& work) {
  if (Floor::as_it_is(picture).is_at_user_limit(work)) return false;
  const auto may_never_end = [&work](const SeenPod& pod) {
    return pod.is_service() || pod.is_placeholder || pod.state == PodState::Terminating || work.is_pinned_by(pod);
  };
  return !work.has_affinity() && Floor(picture, may_never_end).fits(work);
}

Duration longest_patience(const Picture& picture) {
  Duration longest = kHour;
  for (const auto& [leaf, holder] : picture.holders) longest = std::max(longest, holder.patience);
  return longest;
}

Duration length_of(const Work& work, const Holder& holder, Time now) {
  const SeenPod& pod = work.first();
  if (now >= holder.promise && pod.set->limit > 0) return secs(pod.set->limit);
  return pod.prediction > Duration::zero() ? pod.prediction : std::chrono::days(365);
}

// A gang is as long as its longest real pod.
Duration length_of(const Picture& picture, const Work& work, const Holder& holder) {
  if (!work.is_gang()) return length_of(work, holder, picture.now);
  Duration longest{};
  for (const SeenPod* pod : picture.pods_where([&](const SeenPod& each) { return each.app == &work.app(); })) {
    if (!pod->is_placeholder && (pod->group == nullptr || work.has(pod->id)))
      longest = std::max(longest, length_of({{pod}}, holder, picture.now));
  }
  return longest;
}

// The log may be behind in what the holder guards, which only widens. So any wider scope excuses the work too.
void check_holder_is_not_delayed(const Picture& picture, const Work& work, const Seats& seats, const SeenHolder& holder,
                                 Coverage& coverage) {
  std::vector<Scope> scopes{{kRoot, /*nodes=*/true, /*user_limits=*/false}};
  for (int top = holder.scope().top_queue; top != kNone && !holder.logged->guards_nodes; top = kParents[top]) {
    scopes.push_back({top, /*nodes=*/false, /*user_limits=*/false});
  }
  bool is_harmless = false;
  for (const Scope& scope : scopes) {
    const std::optional<Due> due = find_due(picture, holder.work, scope);
    if (!due) return;
    is_harmless = is_harmless || picture.now + length_of(picture, work, *holder.logged) <= due->time ||
                  leaves_room(due->floor, work, seats, holder.work, scope);
  }
  coverage.count(Check::HarmlessPasses);
  coverage.require(Check::HolderIsNotDelayed, is_harmless,
                   [&] { return fmt::format("{} takes the room of {}", work.name(), holder.work.name()); });
}

void check_passing(const Picture& picture, const Work& work, const Seats& seats, Coverage& coverage) {
  const std::vector<SeenHolder> holders = ranked_holders(picture);
  if (holders.empty() || work.has(holders.front().logged->pod) || work.first().won_node != kNone) return;
  const SeenHolder& holder = holders.front();
  if (const std::optional<Check> rule = find_override(picture, work, holder)) return coverage.count(*rule);
  // A queue that comes first is held up only once, a guarantee may reclaim a node, and drivers count together.
  const bool may_override =
      has_better_claim(picture, work.queue(), holder.work.queue()) != false ||
      Floor::settled(picture).entitling_queue(work) != kNone ||
      picture.count_in(work.app(), [](const SeenPod& pod) { return pod.is_originator && pod.stays(); }) > 0;
  const bool pins_holder = &work.app() == &holder.work.app() && work.first().level() != Level::Cluster;
  if (may_override || pins_holder || picture.now >= holder.logged->since + kHour ||
      Floor::as_it_is(picture).is_at_user_limit(holder.work))
    return;
  check_holder_is_not_delayed(picture, work, seats, holder, coverage);
}

}  // namespace

void check_idle_room(const Picture& picture, const std::vector<Work>& waiting, Time since, Coverage& coverage) {
  Floor floor = Floor::as_it_is(picture);
  for (const Work& work : waiting) {
    if (work.first().won_node != kNone) continue;
    coverage.count(promise_of_room_to(work));
    if (!floor.fits(work)) continue;
    require_a_holder_in_the_way(picture, work, since);
    // No limit is as long as an hour, so by then every holder is out of patience.
    if (picture.now > since + kHour + longest_patience(picture))
      throw Breach(Check::PatienceEnds, work.name() + " fits, and has waited for hours in which nothing happened");
  }
}

void check_holders(const Picture& picture, const std::vector<Work>& waiting, Coverage& coverage) {
  if (picture.has_preemptors()) return;
  const std::vector<SeenHolder> holders = ranked_holders(picture);
  if (std::ranges::any_of(holders, [](const SeenHolder& each) { return each.logged->out_of_patience; }))
    coverage.count(Check::PatienceEnds);
  const bool has_services =
      !picture.pods_where([](const SeenPod& pod) { return pod.is_service() && pod.stays(); }).empty();
  for (const SeenHolder& holder : holders) {
    if (!has_services || holder.work.has_affinity()) continue;
    coverage.require(Check::ServiceIsNotAwaited, with_only_services(picture).fits(holder.work, {.user_limits = false}),
                     [&] { return holder.work.name() + " holds room, and needs a service to end"; });
  }
  // To a command, work may be new in its line.
  if (picture.last_command && *picture.last_command + kLongestWaitToHold > picture.now) return;
  // A service that holds room will have it for ever.
  if (std::ranges::any_of(holders, [](const SeenHolder& each) { return each.work.first().is_service(); })) return;
  for (const Work& work : waiting) {
    const auto is_newcomer_ahead = [&](const Work& other) {
      return other.queue() == work.queue() && other.arrived() + kLongestWaitToHold > picture.now &&
             !comes_before(work, other);
    };
    if (std::ranges::any_of(waiting, is_newcomer_ahead) || !would_starve(picture, work)) continue;
    const auto holder =
        std::ranges::find(holders, work.queue(), [](const SeenHolder& each) { return each.work.queue(); });
    coverage.require(Check::HolderIsAppointed, holder != holders.end(),
                     [&] { return work.name() + " would fit once others have ended, and its leaf has no holder"; });
    if (work.workload().priority == 0 && work.app().top == 0 && !work.mends()) continue;
    coverage.require(Check::PriorityTakesOver, !outranks(work, holder->work),
                     [&] { return fmt::format("{} holds room ahead of {}", holder->work.name(), work.name()); });
  }
}

void check_placement(const Picture& picture, const Work& work, const Seats& seats, Coverage& coverage) {
  Floor floor = Floor::as_it_is(picture);
  for (const SeenPod* pod : picture.pods_where([](const SeenPod& each) { return each.won_node != kNone; }))
    floor.remove(*pod);
  const bool has_changed = picture.queues != picture.setup.queues;
  coverage.require(has_changed ? Check::NewQuotaCounts : Check::PlacementIsValid, floor.has_headroom(work),
                   [&] { return work.name() + " is placed beyond a limit"; });
  for (std::size_t index = 0; index < seats.size(); ++index) {
    const SeenPod& pod = *work.members[index];
    if (pod.level() != Level::Cluster) {
      coverage.require(Check::LevelIsKept, floor.is_in_its_domain(pod, seats[index]),
                       [&] { return pod.name + " is placed outside the domain of its set"; });
    }
    // On the floor, members that have preempted do not draw each other.
    const bool is_drawn = work.first().won_node != kNone || floor.meets_affinity(pod, seats[index]);
    coverage.require(Check::PlacementIsValid, floor.admits(pod, seats[index]) && is_drawn,
                     [&] { return pod.name + " is placed on a node that does not take it"; });
    floor.add(pod, seats[index]);
  }
  check_passing(picture, work, seats, coverage);
}

}  // namespace rota::oracle
