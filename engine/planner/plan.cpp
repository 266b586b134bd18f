#include "engine/planner/plan.h"

#include "engine/lifecycle/device_keeper.h"
#include "engine/model/check.h"

namespace rota {

void allocate(const Decisions& decisions, const Plan& plan, Cause cause, const std::string& detail) {
  for (const auto& [pod, node, volumes, devices] : plan.assignments) {
    ROTA_CHECK(!pod->doom, "pod " + qualified_name(pod->spec) + " is allocated while it is being deleted");
    ROTA_CHECK(pod->request().fits_in(node->available()),
               "pod " + qualified_name(pod->spec) + " is allocated to " + node->name() + ", which lacks the room");
    ROTA_CHECK(devices || !pod->uses_device_claims(), "pod " + qualified_name(pod->spec) + " lacks its devices");
    decisions.transitions.move(*pod, {.to = PodState::Allocated, .cause = cause, .node = node->id, .detail = detail});
    if (volumes.empty()) continue;
    const Time deadline = decisions.journal.now() + decisions.state.config->settings.volume_bind_timeout;
    decisions.journal.record(VolumePlanSet{pod->id, Shared(VolumePlan{volumes, deadline})});
  }
  // Afterwards, since a device from the network is charged to a node whose own devices a later member may need.
  for (const Assignment& each : plan.assignments) {
    if (each.devices) decisions.devices.grant(*each.pod, each.devices);
  }
}

void reserve(const Decisions& decisions, const Plan& plan, ReservationKind kind) {
  for (const Assignment& each : plan.assignments) {
    if (each.pod->reserved_node == each.node && each.pod->reservation == kind) continue;
    decisions.journal.record(ReservationSet{each.pod->id, each.node->id, kind});
  }
}

}  // namespace rota
