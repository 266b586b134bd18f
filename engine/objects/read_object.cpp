#include <algorithm>

#include "engine/objects/readers.h"

namespace rota {
namespace {

void read_body(const JsonField& object, Source source, NodeObject& node) {
  // Until it has been read whole, so that no pod goes to a node whose taints are unknown.
  node.cordoned = true;
  const JsonField status = object["status"];
  const bool by_capacity = source == Source::Manifest && !status["allocatable"];
  node.allocatable += read_resources(status[by_capacity ? "capacity" : "allocatable"]);
  if (std::vector<std::string> features = status["declaredFeatures"].texts(); !features.empty()) {
    std::ranges::sort(features);
    node.features = Shared(std::move(features));
  }
  bool is_whole = true;
  // Each is read, since some pods tolerate a cordon.
  object["spec"]["taints"].for_each_item([&](const JsonField& taint) {
    const std::string fault = fault_in(source, [&] {
      if (!taint["effect"]) taint.fail("effect is missing");
      node.taints.push_back(
          {std::string(taint["key"].text()), std::string(taint["value"].text()), read_taint_effect(taint["effect"])});
    });
    is_whole = is_whole && fault.empty();
  });
  node.cordoned = !is_whole || object["spec"]["unschedulable"].boolean();
}

void read_body(const JsonField& /*object*/, Source source, NamespaceObject& name_space) {
  if (source == Source::Server) return;
  Metadata& meta = name_space.meta;
  meta.labels = meta.labels.merged_with({{"kubernetes.io/metadata.name", meta.name}});
}

void read_body(const JsonField& object, Source /*source*/, PriorityClassObject& priority) {
  priority.value = object["value"].integer();
  priority.may_preempt = object["preemptionPolicy"].text() != "Never";
  priority.global_default = object["globalDefault"].boolean();
}

void read_body(const JsonField& object, Source /*source*/, ConfigMapObject& map) { read_config_map(object, map); }

void read_body(const JsonField& object, Source source, DisruptionBudgetObject& budget) {
  std::string left_out;
  budget.selector = read_wider_selector(object["spec"]["selector"], source, left_out);
  const JsonField status = object["status"];
  budget.disruptions_allowed = status["disruptionsAllowed"].integer();
  budget.most_disruptions =
      std::max(status["expectedPods"].integer(), 0) - std::max(status["desiredHealthy"].integer(), 0);
}

// What claims and volumes have in common.
template <typename Storage>
void read_storage(const JsonField& spec, const JsonField& sizes, Storage& storage) {
  storage.storage_class = storage.meta.annotations.find("volume.beta.kubernetes.io/storage-class")
                              .value_or(spec["storageClassName"].text());
  storage.volume_mode = spec["volumeMode"].text("Filesystem");
  storage.attributes_class = spec["volumeAttributesClassName"].text();
  storage.access_modes = spec["accessModes"].texts();
  storage.size = sizes["storage"].amount("storage");
}

void read_body(const JsonField& object, Source source, ClaimObject& claim) {
  const JsonField spec = object["spec"];
  claim.volume_name = spec["volumeName"].text();
  read_storage(spec, spec["resources"]["requests"], claim);
  read_rule(source, claim.unsupported, [&] { claim.selector = read_label_selector(spec["selector"]); });
}

void read_body(const JsonField& object, Source source, VolumeObject& volume) {
  const JsonField spec = object["spec"];
  // A selector without terms admits no node, which is what an unreadable one must do.
  volume.node_affinity.emplace();
  read_rule(source, volume.unsupported,
            [&] { volume.node_affinity = read_node_selector(spec["nodeAffinity"]["required"]); });
  if (const JsonField claim = spec["claimRef"]) {
    volume.claim = {std::string(claim["namespace"].text()), std::string(claim["name"].text()),
                    std::string(claim["uid"].text())};
  }
  volume.csi_driver = spec["csi"]["driver"].text();
  volume.csi_handle = spec["csi"]["volumeHandle"].text();
  read_storage(spec, spec["capacity"], volume);
  volume.available = object["status"]["phase"].text(source == Source::Manifest ? "Available" : "") == "Available";
}

void read_body(const JsonField& object, Source source, StorageClassObject& storage_class) {
  storage_class.provisioner = object["provisioner"].text();
  read_rule(source, storage_class.unsupported, [&] {
    storage_class.waits_for_consumer =
        object["volumeBindingMode"].choice({"Immediate", "WaitForFirstConsumer"}, "Immediate") != "Immediate";
  });
  if (!object["allowedTopologies"].has_items()) return;
  const auto read_expression = [](const JsonField& expression) {
    return Requirement{std::string(expression["key"].text()), Operator::In, expression["values"].texts()};
  };
  storage_class.allowed_topologies = NodeSelector{object["allowedTopologies"].list_of([&](const JsonField& term) {
    return NodeSelectorTerm{.expressions = term["matchLabelExpressions"].list_of(read_expression)};
  })};
}

void read_body(const JsonField& object, Source /*source*/, CsiNodeObject& node) {
  object["spec"]["drivers"].for_each_item([&](const JsonField& driver) {
    if (const JsonField count = driver["allocatable"]["count"]) {
      node.limits.push_back({std::string(driver["name"].text()), count.integer()});
    }
  });
}

void read_body(const JsonField& object, Source /*source*/, CsiDriverObject& driver) {
  driver.reports_capacity = object["spec"]["storageCapacity"].boolean();
}

void read_body(const JsonField& object, Source source, StorageCapacityObject& capacity) {
  capacity.storage_class = object["storageClassName"].text();
  // Without a selector it serves no node.
  std::string left_out;
  read_rule(source, left_out, [&] { capacity.node_topology = read_label_selector(object["nodeTopology"]); });
  if (const JsonField size = object[object["maximumVolumeSize"] ? "maximumVolumeSize" : "capacity"]) {
    capacity.largest_volume = size.amount("storage");
  }
}

void read_body(const JsonField& object, Source /*source*/, AttachmentObject& attachment) {
  const JsonField spec = object["spec"];
  attachment.driver = spec["attacher"].text();
  attachment.node_name = spec["nodeName"].text();
  attachment.volume_name = spec["source"]["persistentVolumeName"].text();
}

template <typename Typed>
  requires(traits_of(kKindOf<Typed>).use == KindTraits::Use::Grouping)
void read_body(const JsonField& object, Source /*source*/, Typed& typed) {
  read_group_source(object, typed);
}

template <typename Typed>
  requires(concerns_devices(kKindOf<Typed>))
void read_body(const JsonField& object, Source source, Typed& typed) {
  read_device_source(object, source, typed);
}

template <typename Typed>
Object read_typed(const JsonField& object, Source source, RecentValues& recent) {
  Typed typed;
  fault_in(source, [&] { read_metadata(object, recent, typed.meta); });
  if (!has_namespace(kKindOf<Typed>)) {
    typed.meta.name_space.clear();
  } else if (source == Source::Manifest && typed.meta.name_space.empty()) {
    typed.meta.name_space = "default";
  }
  fault_in(source, [&] { read_body(object, source, typed); });
  return typed;
}

template <>
Object read_typed<PodObject>(const JsonField& object, Source source, RecentValues& recent) {
  return read_pod(object, source, recent);
}

}  // namespace

Object read_object(Kind kind, const JsonField& object, Source source, RecentValues& recent) {
#define ROTA_ROW(kind, ...) &read_typed<kind##Object>,
  static constexpr std::array kReaders{ROTA_KINDS(ROTA_ROW)};
#undef ROTA_ROW
  return kReaders.at(index_of(kind))(object, source, recent);
}

}  // namespace rota
