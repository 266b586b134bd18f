#include "engine/loop/scheduler.h"

#include <algorithm>

#include "engine/lifecycle/device_keeper.h"
#include "engine/model/prefetch.h"
#include "engine/planner/free_room.h"
#include "engine/queues/priority.h"

namespace rota {
namespace {

// Pods, whether or not they get a node.
constexpr std::size_t kMostTriedPerTurn = 4096;

}  // namespace

Scheduler::Scheduler(Journal& journal, Transitions& transitions, const Catalog& catalog, DeviceKeeper& devices,
                     GangKeeper& gangs, PodNotes& notes, Time reports_until)
    : settled_(journal.state()),
      placer_(Placer::create(journal.state(), catalog, &devices.books(), &settled_)),
      decisions_{journal, journal.state(), transitions, catalog, *placer_, settled_, devices},
      gangs_(gangs),
      cancellations_(journal, transitions),
      line_(decisions_, wakeups_),
      reservations_(decisions_, wakeups_),
      outlook_(journal),
      guards_(decisions_, outlook_, line_),
      holders_(decisions_, guards_, line_, wakeups_),
      passing_(decisions_, guards_, line_),
      replacement_(decisions_, line_, wakeups_),
      pins_(journal.state(), line_),
      groups_(decisions_, line_, notes),
      turns_(decisions_, gangs, groups_.clocks(), line_, wakeups_),
      preemptor_(decisions_, line_, wakeups_, passing_),
      report_(decisions_, line_, wakeups_, notes),
      reports_until_(reports_until) {
  for (Observer* observer : std::initializer_list<Observer*>{
           placer_.get(), &line_, &settled_, &reservations_, &outlook_, &guards_, &holders_, &replacement_, &turns_,
           &preemptor_, &report_, &cancellations_, &groups_, &pins_}) {
    journal.add_observer(*observer);
  }
}

bool Scheduler::run(std::size_t budget) {
  preemptor_.begin_turn();
  holders_.begin_turn();
  tried_ = 0;
  groups_.answer_losses();
  std::size_t allocated = replacement_.hand_over();
  if (!cancellations_.carry_on()) return false;
  gangs_.advance();
  if (!line_.catch_up()) return false;
  // An allocation can open a way for other pods, as when it ends a reservation or meets an affinity.
  do {
    round_.sleep();
    groups_.advance();
    pins_.wake();
    reservations_.review();
    allocated += serve_reservations();
    replacement_.pair();
    holders_.review();
    while (Lane* lane = line_.first_open()) {
      if (allocated >= budget || tried_ >= kMostTriedPerTurn) return false;
      allocated += attempt(*lane);
    }
    reservations_.review();
    preemptor_.run();
    groups_.advance();
    holders_.settle();
    turns_.settle();
    searches_.call_next();
  } while (line_.first_open() != nullptr || round_.is_awake() || groups_.has_news());
  if (decisions_.journal.now() <= reports_until_) report_.run(/*binds_wait=*/allocated > 0);
  return true;
}

void Scheduler::fire_deadlines() {
  groups_.advance();
  groups_.clocks().fire();
}

std::optional<Time> Scheduler::next_due() const {
  const std::optional<Time> waking = earliest(earliest(line_.next_due(), holders_.next_due()), searches_.next_due());
  const std::optional<Time> report = decisions_.journal.now() <= reports_until_ ? report_.next_due() : std::nullopt;
  return earliest(earliest(waking, groups_.next_due()), earliest(preemptor_.next_due(), report));
}

std::size_t Scheduler::serve_reservations() {
  if (!reserving_pods_.is_awake()) return 0;
  reserving_pods_.sleep();
  return reservations_.serve([this](const Plan& plan) { return allocate_group(plan); });
}

std::size_t Scheduler::attempt(Lane& lane) {
  if (goes_by_length(lane)) {
    line_.order_by_length(lane);
    return 0;
  }
  const Pod& head = lane.next();
  // With many queues taking turns, these have left the cache since their last one.
  prefetch_whole(*head.app);
  for (const Usage* account : head.app->accounts) prefetch_whole(*account);
  line_.look_ahead(lane);
  const std::optional<Group> group = Group::of(head);
  if (!group) {
    line_.park(lane);
    return 0;
  }
  tried_ += group->members().size();
  Planned planned = group->is_gang() ? searches_.plan(*group) : plan_in_free_room(decisions_, *group, lane.fit.get());
  if (auto* setback = std::get_if<Setback>(&planned)) {
    if (GangTurns::has_clock(*group)) turns_.note_setback(lane, *group, *setback);
    line_.park(lane, *group, *setback);
    return 0;
  }
  if (holders_.appoint_before_passing()) return 0;
  if (const std::size_t allocated = attempt_with_extras(*group); allocated > 0) return allocated;
  Plan& plan = std::get<Plan>(planned);
  const Passing::Ruling ruling = passing_.rule_on(*group, plan, lane.fit.get());
  if (const auto* denied = std::get_if<Denial>(&ruling)) {
    if (GangTurns::has_clock(*group)) turns_.note_reserved(lane, *group);
    line_.hold_back(lane, *group, *denied);
  }
  const auto* allowed = std::get_if<Passing::Allowed>(&ruling);
  return allowed != nullptr ? allocate_group(plan, allowed->why) : 0;
}

// A group that asks for a topology starts with all its pending members if it can, since its first choice pins it.
std::size_t Scheduler::attempt_with_extras(const Group& group) {
  const auto asks = [](const Pod* member) { return static_cast<bool>(topology_of(*member)); };
  if (group.first().pick != Pick::ToStart || std::ranges::none_of(group.members(), asks)) return 0;
  const std::optional<Group> all = group.with_extras(decisions_.journal.now());
  if (!all) return 0;
  Planned planned = searches_.plan(*all);
  const Plan* plan = std::get_if<Plan>(&planned);
  return plan != nullptr && passing_.permits(*all, *plan) ? allocate_group(*plan) : 0;
}

// Whether the lane is behind the holder of a leaf where the shortest goes first, and has yet to be ordered so.
bool Scheduler::goes_by_length(const Lane& lane) const {
  if (!lane.leaf->passes_shortest_first() || lane.skipped_to || lane.treatment != Treatment::Usual) return false;
  const Guard* guard = guards_.of(*lane.leaf->queue);
  return guard != nullptr && guard->pod != &lane.head() && compare_precedence(lane.head(), *guard->pod) <= 0;
}

std::size_t Scheduler::allocate_group(const Plan& plan, const std::string& why) {
  const std::size_t members = plan.assignments.size();
  const Pod& first = *plan.assignments.front().pod;
  if (first.spec.placeholder && !first.app->gang.deadline) gangs_.start_clock(*first.app);
  allocate(decisions_, plan, Cause::Scheduled, why);
  if (first.group != nullptr) groups_.note_allocation(plan);
  return members;
}

}  // namespace rota
