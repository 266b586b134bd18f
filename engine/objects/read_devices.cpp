#include "engine/cel/semver.h"
#include "engine/objects/device_fields.h"
#include "engine/objects/readers.h"
#include "engine/objects/text.h"

namespace rota {
namespace {

// An absent field has no path, so its parent is blamed.
JsonField required_map(const JsonField& parent, std::string_view key) {
  if (!parent[key]) parent.fail(std::string(key) + " is missing");
  return parent[key];
}

DeviceAttribute read_attribute(std::string_view key, const JsonField& value, Source source) {
  const std::string name(key);
  if (value["string"]) return {name, AttributeType::String, std::string(value["string"].text())};
  if (value["int"]) return {name, AttributeType::Integer, std::to_string(device_fields::long_integer(value["int"]))};
  if (value["bool"]) return {name, AttributeType::Boolean, value["bool"].boolean() ? "true" : "false"};
  if (const JsonField version = value["version"]) {
    if (!cel::Semver::parse(version.text())) version.fail(in_quotes(version.text()) + " is not a version like 1.2.3");
    return {name, AttributeType::Version, std::string(version.text())};
  }
  const bool is_list = value["ints"] || value["bools"] || value["strings"] || value["versions"];
  if (!is_list && source == Source::Manifest) value.fail("one of int, bool, string and version must be set");
  return {name, AttributeType::Unreadable, ""};
}

DeviceCapacity read_capacity(std::string_view name, const JsonField& capacity) {
  const JsonField policy = capacity["requestPolicy"];
  const JsonField range = policy["validRange"];
  device_fields::refuse_all_but(policy, {"default", "validValues", "validRange"});
  return {.name = std::string(name),
          .value = device_fields::quantity(required_map(capacity, "value")),
          .fallback = device_fields::quantity(policy["default"]),
          .valid_values = policy["validValues"].list_of(device_fields::quantity),
          .least = device_fields::quantity(range["min"]),
          .most = device_fields::quantity(range["max"]),
          .step = device_fields::quantity(range["step"])};
}

std::vector<CounterSet> read_counter_sets(const JsonField& list, std::string_view name_key) {
  return list.list_of([&](const JsonField& set) {
    std::vector<Label> counters;
    set["counters"].for_each_entry([&](std::string_view name, const JsonField& counter) {
      counters.push_back({std::string(name), device_fields::quantity(required_map(counter, "value"))});
    });
    return CounterSet{device_fields::required(set, name_key), Labels(std::move(counters))};
  });
}

DeviceTaint read_device_taint(const JsonField& taint) {
  return {device_fields::required(taint, "key"), std::string(taint["value"].text()),
          device_fields::required(taint, "effect")};
}

DeviceAccess read_access(const JsonField& owner, bool is_wanted) {
  DeviceAccess access{std::string(owner["nodeName"].text()), read_node_selector(owner["nodeSelector"]),
                      owner["allNodes"].boolean()};
  const int ways = (access.node_name.empty() ? 0 : 1) + (access.node_selector ? 1 : 0) + (access.all_nodes ? 1 : 0);
  if (ways != (is_wanted ? 1 : 0)) {
    owner.fail(
        "one of nodeName, nodeSelector and allNodes must be set: on the slice or, with perDeviceNodeSelection, on each "
        "device");
  }
  if (access.node_selector && access.node_selector->terms.size() != 1) {
    owner["nodeSelector"].fail("must have exactly one term");
  }
  return access;
}

ListedDevice read_device(const JsonField& device, Source source, bool has_own_access) {
  ListedDevice read{.name = device_fields::required(device, "name")};
  read.unsupported = device_fields::unsupported_in(source == Source::Manifest, [&] {
    read.access = read_access(device, has_own_access);
    device["attributes"].for_each_entry([&](std::string_view name, const JsonField& value) {
      read.attributes.push_back(read_attribute(name, value, source));
    });
    read.consumes = read_counter_sets(device["consumesCounters"], "counterSet");
    read.taints = device["taints"].list_of(read_device_taint);
    read.is_shareable = device["allowMultipleAllocations"].boolean();
    device["capacity"].for_each_entry(
        [&](std::string_view name, const JsonField& value) { read.capacities.push_back(read_capacity(name, value)); });
    device_fields::refuse_if_used(device.as_root(), {"bindingConditions", "bindsToNode", "bindingFailureConditions",
                                                     "nodeAllocatableResourceMappings", "nodeAllocatableResources"});
  });
  return read;
}

}  // namespace

void read_device_source(const JsonField& object, Source source, DeviceClassObject& device_class) {
  DeviceClassBody body;
  body.unsupported = device_fields::unsupported_in(source == Source::Manifest, [&] {
    const JsonField spec = object["spec"];
    body.extended_resource = spec["extendedResourceName"].text();
    body.selectors = device_fields::selectors(spec["selectors"]);
    body.config = device_fields::configs(spec["config"]);
  });
  device_class.body = std::make_shared<const DeviceClassBody>(std::move(body));
}

void read_device_source(const JsonField& object, Source source, ResourceSliceObject& slice) {
  ResourceSliceBody body;
  body.unsupported = device_fields::unsupported_in(source == Source::Manifest, [&] {
    const JsonField spec = required_map(object, "spec");
    const JsonField pool = required_map(spec, "pool");
    body.driver = device_fields::required(spec, "driver");
    body.pool = device_fields::required(pool, "name");
    body.generation = device_fields::long_integer(pool["generation"]);
    body.slice_count = device_fields::long_integer(pool["resourceSliceCount"]);
    if (body.slice_count < 1) pool.fail("resourceSliceCount must be 1 or more");
    body.has_access_by_device = spec["perDeviceNodeSelection"].boolean();
    body.access = read_access(spec, !body.has_access_by_device);
    body.counter_sets = read_counter_sets(spec["sharedCounters"], "name");
    body.devices = spec["devices"].list_of(
        [&](const JsonField& device) { return read_device(device, source, body.has_access_by_device); });
  });
  slice.body = std::make_shared<const ResourceSliceBody>(std::move(body));
}

// A selector that cannot be read is left out, so that the rule taints too much rather than too little.
void read_device_source(const JsonField& object, Source source, DeviceTaintRuleObject& rule) {
  DeviceTaintRuleBody body;
  device_fields::unsupported_in(source == Source::Manifest, [&] {
    const JsonField spec = required_map(object, "spec");
    const JsonField selector = spec["deviceSelector"];
    body.taint = read_device_taint(required_map(spec, "taint"));
    body.has_selector = static_cast<bool>(selector);
    body.driver = selector["driver"].text();
    body.pool = selector["pool"].text();
    body.device = selector["device"].text();
    body.device_class = selector["deviceClassName"].text();
    body.selectors = device_fields::selectors(selector["selectors"]);
  });
  rule.body = std::make_shared<const DeviceTaintRuleBody>(std::move(body));
}

}  // namespace rota
