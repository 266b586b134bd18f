#include <algorithm>

#include "engine/preemption/preemptor.h"
#include "engine/queues/budget_holds.h"

// The part of the Preemptor that makes room for DaemonSet pods, each on its own node.

namespace rota {

void Preemptor::serve_daemons() {
  while (daemons_.has_due() && has_time()) {
    const PodId id = daemons_.take_due();
    ++effort_;
    if (!make_room_for_daemon(decisions_.state.pods.at(id))) daemons_.wake_on_any_change(id);
  }
}

bool Preemptor::make_room_for_daemon(const Pod& pod) {
  Placer& placer = decisions_.placer;
  const Node* node = decisions_.state.find_node(pod.spec.required_node);
  if (is_stopped(pod)) return false;
  if (pod.doom || node == nullptr || !pod.request().fits_in(node->spec.allocatable - node->occupied)) return true;
  const std::shared_ptr<FitClass> fit = placer.classify(pod);
  if (!placer.suits(pod, *fit, *node)) return pod.spec.claims->empty() && !pod.uses_device_claims();
  if (pod.retry_at > decisions_.journal.now() || pod.app->gang.phase == GangPhase::Gathering ||
      find_shortfall(*pod.app, pod.request()) ||
      (!is_promised_headroom(pod) && decisions_.settled.find_shortfall(*pod.app, pod.request()))) {
    return false;
  }
  if (pod.reserved_node == nullptr) {
    decisions_.journal.record(ReservationSet{pod.id, node->id, ReservationKind::DaemonSet});
  }
  if (!pod.needs().may_preempt) return true;
  VictimSearch search(decisions_, clearance_, index_);
  PreemptionRight right =
      *PreemptionRight::make(PreemptionRule::DaemonSet, pod, pod.request(), decisions_.settled, index_);
  const std::optional<Time> delayed_until = clearance_.has_slow_victim_until(pod);
  if (delayed_until) right.spare_the_slow();
  wake_ = earliest(wake_, delayed_until);
  const auto plan = search.plan(*Group::of(pod), right);
  effort_ += search.take_effort();
  if (plan) carry_out(plan->victims, PreemptionRule::DaemonSet, &pod);
  // A gang that is one victim can change on other nodes.
  const auto is_in_a_gang = [](const Pod* other) { return !other->spec.task_group.empty(); };
  return !delayed_until && placer.fits_but_for_room(pod, *fit, *node) &&
         (plan || std::ranges::none_of(node->pods, is_in_a_gang));
}

}  // namespace rota
