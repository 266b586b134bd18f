#include "tests/engine/nodes/random_objects.h"

namespace rota {
namespace {

const char* const kHost = "kubernetes.io/hostname";
const char* const kZone = "topology.kubernetes.io/zone";
// Claim N is only ever bound to volume N, as the volume controller would have it.
constexpr std::size_t kClaims = 6;

}  // namespace

Resources RandomObjects::allocatable() {
  Resources resources{{kVcore, one_of({2, 4, 4, 8})}, {kMemory, one_of({8, 8, 16})}, {kPods, one_of({2, 8, 8})}};
  if (chance(20)) resources.set("gpu", one_of({1, 2}));
  if (chance(20)) resources.set("fpga", 1);
  return resources;
}

NodeSpec RandomObjects::node(const std::string& name) {
  std::vector<Label> labels{{kHost, name}};
  if (chance(92)) labels.push_back({kZone, numbered("z", 3)});
  if (chance(95)) labels.push_back({"rack", numbered("r", nodes_ * 3 / 2)});
  if (chance(70)) labels.push_back({"generation", numbered("", 4)});
  NodeSpec spec{.name = name, .labels = Labels(labels), .cordoned = chance(4), .allocatable = allocatable()};
  while (chance(12)) {
    spec.taints.push_back({numbered("taint", 2), numbered("v", 2),
                           one_of({TaintEffect::NoSchedule, TaintEffect::NoExecute, TaintEffect::PreferNoSchedule})});
  }
  return spec;
}

Resources RandomObjects::request() {
  Resources resources{{kPods, 1}};
  if (chance(90)) resources.set(kVcore, one_of({1, 1, 1, 2, 4, 8}));
  if (chance(70)) resources.set(kMemory, one_of({1, 2, 8}));
  if (chance(12)) resources.set(one_of({"gpu", "gpu", "fpga", "absent"}), 1);
  return resources;
}

Labels RandomObjects::pod_labels() {
  std::vector<Label> labels{{"unread", numbered("", 9)}};
  if (chance(90)) labels.push_back({"app", numbered("a", 2)});
  if (chance(40)) labels.push_back({"tier", numbered("t", 2)});
  return Labels(labels);
}

Shared<std::vector<ClaimUse>> RandomObjects::claims() {
  const std::size_t first = below(kClaims);
  std::vector<ClaimUse> uses{{"claim" + std::to_string(first)}};
  if (chance(30)) uses.push_back({"claim" + std::to_string((first + 1) % kClaims)});
  return Shared(uses);
}

std::string RandomObjects::topology_key() { return one_of({kHost, kHost, kZone, "rack"}); }

NodeSelectorTerm RandomObjects::node_term() {
  const Operator in_or_not = one_of({Operator::In, Operator::In, Operator::NotIn});
  switch (below(6)) {
    case 0:
      return {.fields = {{"metadata.name", in_or_not, {node_name()}}}};
    case 1:
      return {{{kHost, in_or_not, {node_name(), node_name(), node_name()}}}};
    case 2:
      return {{{"generation", one_of({Operator::Gt, Operator::Lt}), {numbered("", 4)}}}};
    case 3:
      return {{{kZone, Operator::In, {numbered("z", 3)}}, {"generation", Operator::Exists}}};
    default:
      return {{{kZone, in_or_not, {numbered("z", 3)}}}};
  }
}

std::optional<LabelSelector> RandomObjects::pod_selector() {
  if (chance(3)) return std::nullopt;
  LabelSelector selector;
  if (chance(85)) selector.requirements.push_back({"app", Operator::In, {numbered("a", 2)}});
  if (chance(25)) {
    const Operator op = one_of({Operator::In, Operator::NotIn, Operator::Exists, Operator::DoesNotExist});
    selector.requirements.push_back({"tier", op, {numbered("t", 2), numbered("t", 2)}});
  }
  return selector;
}

AffinityTerm RandomObjects::affinity_term() {
  AffinityTerm term{.selector = pod_selector(), .topology_key = topology_key(), .weight = one_of({0, 0, 0, 10, 100})};
  if (chance(30)) term.namespace_selector.emplace();
  if (term.namespace_selector && chance(70)) {
    term.namespace_selector->requirements.push_back({"team", Operator::In, {numbered("", 2)}});
  }
  if (!term.namespace_selector || chance(20)) term.namespaces.push_back(name_space());
  return term;
}

SpreadConstraint RandomObjects::spread() {
  return {.selector = pod_selector(),
          .topology_key = topology_key(),
          .max_skew = one_of({1, 1, 2}),
          .min_domains = one_of({1, 1, 1, 3, 4}),
          .required = chance(75),
          .honors_node_affinity = chance(70),
          .honors_taints = chance(40)};
}

PodShape RandomObjects::shape() {
  PodShape shape{.request = request(), .priority = one_of({0, 0, 5})};
  if (chance(12)) shape.node_selector = {{kZone, numbered("z", 3)}};
  if (chance(20)) shape.node_affinity = NodeSelector{{node_term()}};
  if (shape.node_affinity && chance(40)) shape.node_affinity->terms.push_back(node_term());
  while (chance(15)) shape.preferred_nodes.push_back({one_of({1, 2, 3}), node_term()});
  while (chance(25)) {
    shape.tolerations.push_back({one_of({"", "taint0", "taint1"}), chance(60), numbered("v", 2),
                                 one_of({TaintEffect::Any, TaintEffect::NoSchedule, TaintEffect::PreferNoSchedule})});
  }
  while (chance(20)) shape.affinity.push_back(affinity_term());
  while (chance(25)) shape.anti_affinity.push_back(affinity_term());
  while (chance(25)) shape.spread.push_back(spread());
  if (chance(15)) shape.host_ports.push_back({one_of({80, 81}), one_of({"TCP", "UDP"}), one_of({"", "::1", "::2"})});
  if (chance(8)) shape.disks.push_back({"disk", chance(50)});
  if (chance(1)) shape.unsupported = "it is odd";
  return shape;
}

ClaimObject RandomObjects::claim() {
  const std::string number = numbered("", kClaims);
  ClaimObject claim{.meta = {.name = "claim" + number, .name_space = "red", .deleting = chance(3)},
                    .storage_class = numbered("class", 2),
                    .access_modes = {one_of({"ReadWriteOnce", "ReadWriteOnce", "ReadWriteOncePod"})},
                    .size = one_of({1, 1, 2, 3})};
  if (chance(10)) claim.selector = LabelSelector{{{kZone, Operator::Exists}}};
  if (chance(35)) {
    claim.volume_name = "volume" + number;
    if (chance(90)) claim.meta.annotations = {{"pv.kubernetes.io/bind-completed", "yes"}};
  } else if (chance(10)) {
    claim.meta.annotations = {{"volume.kubernetes.io/selected-node", node_name()}};
  }
  return claim;
}

VolumeObject RandomObjects::volume() {
  const std::size_t number = below(3 * kClaims);
  VolumeObject volume{.meta = {.name = "volume" + std::to_string(number), .deleting = chance(3)},
                      .storage_class = numbered("class", 2),
                      .volume_mode = chance(95) ? "Filesystem" : "Block",
                      .access_modes = {"ReadWriteOnce"},
                      .size = one_of({1, 2, 3, 4}),
                      .available = chance(90)};
  if (chance(60)) volume.access_modes.emplace_back("ReadWriteOncePod");
  if (chance(75)) volume.node_affinity = NodeSelector{{node_term()}};
  if (chance(30)) volume.meta.labels = {{kZone, one_of({"z0", "z1__z2"})}};
  if (number < kClaims) volume.claim = ClaimReference{"red", "claim" + std::to_string(number)};
  if (chance(70)) {
    volume.csi_driver = "driver";
    volume.csi_handle = volume.meta.name;
  }
  return volume;
}

Object RandomObjects::catalog_object() {
  const std::size_t roll = below(100);
  if (roll < 25) return claim();
  if (roll < 55) return volume();
  if (roll < 65) return NamespaceObject{{.name = name_space(), .labels = {{"team", numbered("", 2)}}}};
  if (roll < 73) {
    return StorageClassObject{{.name = numbered("class", 2)},
                              one_of({"driver", "kubernetes.io/no-provisioner"}),
                              chance(90),
                              chance(30) ? std::optional(NodeSelector{{node_term()}}) : std::nullopt};
  }
  if (roll < 76) return CsiDriverObject{{.name = "driver"}, chance(60)};
  if (roll < 84) {
    return StorageCapacityObject{{.name = numbered("capacity", 4), .name_space = "system"},
                                 numbered("class", 2),
                                 chance(90) ? std::optional(LabelSelector{node_term().expressions}) : std::nullopt,
                                 one_of({1, 2, 3})};
  }
  if (roll < 94) return CsiNodeObject{{.name = node_name()}, {{"driver", one_of({0, 1, 1, 2})}}};
  return AttachmentObject{{.name = numbered("attachment", 4)}, "driver", node_name(), numbered("volume", kClaims)};
}

}  // namespace rota
