#include "engine/loop/scheduler.h"

#include "engine/model/prefetch.h"

namespace rota {

Scheduler::Scheduler(Journal& journal, Transitions& transitions, const Catalog& catalog, GangKeeper& gangs,
                     PodNotes& notes)
    : placer_(Placer::create(journal.state(), catalog)),
      decisions_{journal, journal.state(), transitions, catalog, *placer_},
      gangs_(gangs),
      line_(journal, *placer_),
      forecast_(journal.state()),
      reservations_(decisions_, forecast_),
      starvation_(decisions_, line_, reservations_),
      replacement_(decisions_, line_),
      preemptor_(decisions_, line_, forecast_),
      report_(decisions_, line_, reservations_, notes) {
  for (Observer* observer : std::initializer_list<Observer*>{placer_.get(), &line_, &forecast_, &reservations_,
                                                             &replacement_, &preemptor_, &report_}) {
    journal.add_observer(*observer);
  }
}

bool Scheduler::run(std::size_t budget) {
  preemptor_.begin_turn();
  std::size_t allocated = replacement_.hand_over();
  gangs_.advance();
  // An allocation can open a way for other pods, as when it ends a reservation or meets an affinity.
  bool opened = placer_->take_openings().any();
  do {
    if (opened) line_.wake_gangs();
    line_.refresh();
    reservations_.review(opened);
    if (line_.take_limits_eased() || opened) allocated += serve_reservations();
    replacement_.pair(opened);
    for (line_.refresh(); Lane* lane = line_.first_open(); line_.refresh()) {
      if (allocated >= budget) return false;
      allocated += attempt(*lane);
    }
    reservations_.review(false);
    line_.refresh();
    if (line_.take_retried()) {
      preemptor_.note_change();
      report_.note_change();
    }
    preemptor_.run();
    line_.refresh();
    opened = placer_->take_openings().any();
  } while (opened || line_.first_open() != nullptr);
  report_.run(/*binds_wait=*/allocated > 0);
  return true;
}

std::optional<Time> Scheduler::next_due() const {
  return earliest(line_.next_due(), earliest(preemptor_.next_due(), report_.next_due()));
}

std::size_t Scheduler::serve_reservations() {
  std::size_t allocated = reservations_.serve_pods();
  for (const App* app : reservations_.gangs()) {
    const std::vector<const Pod*> members = waiting_members(*app);
    if (!is_assembled(*app) || reservations_.find_obstacle(*members.front(), total_request(members))) continue;
    allocated += allocate_gang(*app, plan_gang(decisions_, members));
  }
  return allocated;
}

std::size_t Scheduler::attempt(Lane& lane) {
  if (lane.hold == Hold::Gang) return attempt_gang(lane);
  const Pod& pod = lane.head();
  // With many queues taking turns, these have left the cache since their last one.
  prefetch_whole(*pod.app);
  for (const Usage* account : pod.app->accounts) prefetch_whole(*account);
  if (const Queue* limiting = reservations_.find_limiting_queue(pod, pod.request())) {
    line_.park_at_limit(lane, *limiting);
    return 0;
  }
  const Node* node = placer_->find_node(pod, *lane.fit);
  if (node == nullptr) {
    line_.park_for_room(lane);
    return 0;
  }
  if (starvation_.reserve_ahead_of(lane, *node)) return 0;
  allocate(decisions_, pod, *node, Cause::Scheduled);
  return 1;
}

std::size_t Scheduler::attempt_gang(Lane& lane) {
  const App& app = *lane.head().app;
  if (!is_assembled(app)) {
    line_.park_gang(lane);
    return 0;
  }
  const std::vector<const Pod*> members = waiting_members(app);
  GangPlan plan;
  if (!reservations_.find_obstacle(*members.front(), total_request(members))) plan = plan_gang(decisions_, members);
  for (const auto& [pod, node] : plan) {
    if (starvation_.reserve_ahead_of(lane, *node)) return 0;
  }
  if (!plan.empty()) return allocate_gang(app, plan);
  if (!app.gang.deadline && part_of_gang_fits(decisions_, members)) gangs_.start_clock(app);
  line_.park_gang(lane);
  return 0;
}

std::size_t Scheduler::allocate_gang(const App& app, const GangPlan& plan) {
  if (!plan.empty() && !app.gang.deadline) gangs_.start_clock(app);
  for (const auto& [pod, node] : plan) allocate(decisions_, *pod, *node, Cause::Scheduled);
  return plan.size();
}

}  // namespace rota
