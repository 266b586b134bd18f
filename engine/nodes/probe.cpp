#include "engine/nodes/probe.h"

#include "engine/queues/settled_usage.h"

namespace rota {
namespace {

std::string_view cause_of_failing(const DomainTest& test, Slot slot) {
  const bool has_domain = test.tally->topology().domain_of(slot) != kNoDomain;
  switch (test.tally->use()) {
    case Tally::Use::Affinity:
      return "do not meet the pod affinity";
    case Tally::Use::AntiAffinity:
      return "do not meet the pod anti-affinity";
    case Tally::Use::Carriers:
      return "are barred by another pod's anti-affinity";
    case Tally::Use::Spread:
      break;
  }
  return has_domain ? "would break the topology spread" : "lack the label of a topology spread";
}

}  // namespace

Probe::Probe(Indexes& indexes, FitClass& fit, const Pod* pod, const std::function<bool(const Node&)>* admits)
    : indexes_(indexes), fit_(fit), request_(&fit.shape->request), pod_(pod), admits_(admits) {
  if (!fit.rules) {
    fit.rules = Rules::obtain(indexes.rules, {*fit.shape, fit.name_space, fit.labels, fit.required_node},
                              indexes.layout, indexes.census);
  }
  fit.rules->refresh();
  if (!fit.claims->empty() && !(fit.volumes && fit.volumes->is_current())) {
    fit.volumes = std::make_unique<VolumeNeeds>(indexes.volumes, fit.name_space, *fit.claims, fit.pod_uid);
  }
  if (pod != nullptr && may_need_devices(*fit.shape)) device_terms_ = indexes.devices.terms_for(*pod);
}

std::string_view Probe::hopeless_because() const {
  const PodShape& shape = *fit_.shape;
  if (!shape.unsupported.empty()) return shape.unsupported;
  if (shape.devices && !shape.devices->problem.empty()) return shape.devices->problem;
  if (volumes() == nullptr) return {};
  return volumes()->problem().empty() ? volumes()->conflict() : volumes()->problem();
}

bool Probe::passes_node_rules(Slot slot) const {
  return rules().node_set().nodes().contains(slot) &&
         (fit_.required_node.empty() || fit_.required_node == indexes_.table.spec(slot).name);
}

bool Probe::suits(Slot slot) const {
  if (!fit_.shape->unsupported.empty() || !passes_node_rules(slot)) return false;
  if (device_terms_ && !(fit_.shape->devices->problem.empty() && indexes_.devices.suits(*pod_, slot))) return false;
  return volumes() == nullptr || (volumes()->problem().empty() && check_volume_places(slot).empty());
}

bool Probe::passes_rules(Slot slot) const {
  return hopeless_because().empty() && passes_node_rules(slot) && check_ports_and_disks(slot).empty() &&
         check(rules().tests(), slot).empty() && check_volumes(slot).empty();
}

bool Probe::has_room(Slot slot) const {
  if (pod_ == nullptr) {
    return request_->fits_in(indexes_.table.free(slot)) &&
           (!fit_.required_node.empty() || request_->fits_in(indexes_.table.unpromised(slot)));
  }
  if (!indexes_.table.has_room(*pod_, slot)) return false;
  const Node& node = *indexes_.table.node(slot);
  return !indexes_.preemptors.would_be_barred_by(*pod_, node) && (admits_ == nullptr || (*admits_)(node));
}

Slot Probe::promised_slot() const {
  return pod_ != nullptr && awaits_cleared_room(*pod_) ? indexes_.table.slot_of(pod_->reserved_node) : kNoSlot;
}

std::string_view Probe::check_ports_and_disks(Slot slot) const {
  if (indexes_.table.ports_clash(*fit_.shape, slot)) return "have the host port in use";
  return indexes_.table.disks_clash(*fit_.shape, slot) ? "have the disk in use" : "";
}

std::string_view Probe::check_volume_places(Slot slot) const {
  const NodeSpec& node = indexes_.table.spec(slot);
  if (!volumes()->reaches_bound_volumes(node)) return "cannot reach a bound volume";
  return volumes()->choose(node) ? "" : "have no volume to bind or provision";
}

std::string_view Probe::check_volumes(Slot slot) const {
  if (volumes() == nullptr) return {};
  if (const std::string_view cause = check_volume_places(slot); !cause.empty()) return cause;
  return volumes()->is_within_attach_limits(indexes_.table.spec(slot), slot) ? "" : "are at their volume attach limit";
}

std::string_view Probe::check(std::span<const DomainTest> tests, Slot slot) {
  for (const DomainTest& test : tests) {
    if (!test.passes(slot)) return cause_of_failing(test, slot);
  }
  return {};
}

}  // namespace rota
