#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <string>
#include <string_view>
#include <vector>

#include "engine/devices/claim_plans.h"
#include "engine/devices/solver.h"
#include "engine/model/configuration.h"
#include "engine/objects/decoder.h"

namespace rota::testing_devices {

inline constexpr std::string_view kGpu = "nvidia.com/gpu";
inline constexpr std::string_view kOneGpu = "requests: [{name: r, exactly: {deviceClassName: gpu.nvidia.com}}]";

template <typename T>
T read_manifest(const std::string& text) {
  return std::get<T>(ObjectDecoder().decode_manifest(kKindOf<T>, parse_yaml(text, "f").at(0), "f"));
}

// A request's fields, with the usual class.
inline std::string exactly(std::string_view name, std::string_view rest = "") {
  return fmt::format("{{name: {}, exactly: {{deviceClassName: gpu.nvidia.com, {}}}}}", name, rest);
}

inline std::string where(std::string_view condition) {
  return fmt::format(R"(selectors: [{{cel: {{expression: "device.attributes['gpu.nvidia.com'].{}"}}}}])", condition);
}

inline std::string choice_of(std::string_view name, const std::vector<std::string>& wishes) {
  std::string list;
  for (std::size_t index = 0; index < wishes.size(); ++index) {
    list += fmt::format("{{name: w{}, deviceClassName: gpu.nvidia.com, {}}},", index, wishes[index]);
  }
  return fmt::format("{{name: {}, firstAvailable: [{}]}}", name, list);
}

// Devices "gpu-0" and so on, whose `numa` is their `index` halved.
inline std::string gpus(int count, std::string_view model = "") {
  std::vector<std::string> devices;
  devices.reserve(count);
  const std::string product = model.empty() ? "" : fmt::format("productName: {{string: {}}}", model);
  for (int index = 0; index < count; ++index) {
    devices.push_back(fmt::format("{{name: gpu-{0}, attributes: {{index: {{int: {0}}}, numa: {{int: {1}}}, {2}}}}}",
                                  index, index / 2, product));
  }
  return fmt::format("{}", fmt::join(devices, ", "));
}

// A catalog with the class gpu.nvidia.com, and all that follows it. Claims are in the namespace "default".
class World {
 public:
  World() { put_class("gpu.nvidia.com", R"(selectors: [{cel: {expression: "device.driver == 'gpu.nvidia.com'"}}])"); }

  template <typename T>
  DeviceChanges put(const std::string& text) {
    const T object = read_manifest<T>(text);
    catalog.put(object);
    return tell(kKindOf<T>, Catalog::key(object.meta.name_space, object.meta.name));
  }

  template <typename T>
  DeviceChanges erase(const std::string& key) {
    catalog.erase(*catalog.find<T>(key));
    return tell(kKindOf<T>, key);
  }

  DeviceChanges tell(Kind kind, const std::string& key) {
    ledger.catalog_changed(kind, key);
    return inventory.catalog_changed(kind, key);
  }

  DeviceChanges put_class(std::string_view name, std::string_view spec) {
    return put<DeviceClassObject>(fmt::format("{{metadata: {{name: {}}}, spec: {{{}}}}}", name, spec));
  }

  DeviceChanges put_slice(std::string_view name, std::string_view pool, std::string_view rest, int generation = 1,
                          int slices = 1) {
    return put<ResourceSliceObject>(
        fmt::format("{{metadata: {{name: {}}}, spec: {{driver: gpu.nvidia.com, {}, "
                    "pool: {{name: {}, generation: {}, resourceSliceCount: {}}}}}}}",
                    name, rest, pool, generation, slices));
  }

  // The pool and the slice are named like the node.
  DeviceChanges put_devices(std::string_view node, std::string_view devices) {
    return put_slice(node, node, fmt::format("nodeName: {}, devices: [{}]", node, devices));
  }

  // Its UID is its name.
  void put_claim(std::string_view name, std::string_view devices = kOneGpu, std::string_view status = "",
                 std::string_view metadata = "") {
    put<ResourceClaimObject>(
        fmt::format("{{metadata: {{name: {0}, uid: {0}, {1}}}, spec: {{devices: {{{2}}}}}, status: {{{3}}}}}", name,
                    metadata, devices, status));
  }

  // The claim has one device of the node "a".
  void show_allocated(std::string_view name, std::string_view device, const std::vector<std::string>& pods) {
    std::string users;
    for (const std::string& pod : pods) users += fmt::format("{{resource: pods, name: {0}, uid: {0}}},", pod);
    put_claim(name, kOneGpu,
              fmt::format("reservedFor: [{}], allocation: {{devices: {{results: [{{request: r, driver: gpu.nvidia.com, "
                          "pool: a, device: {}}}]}}, nodeSelector: {{nodeSelectorTerms: [{{matchFields: "
                          "[{{key: metadata.name, operator: In, values: [a]}}]}}]}}}}",
                          users, device));
  }

  // Of the pod "p". In it, each claim is called "c".
  DeviceAsk ask_for(const std::vector<std::string>& claims, bool is_alone = true) const {
    PodDevices devices;
    for (const std::string& claim : claims) devices.claims.push_back({.name = "c", .claim = claim});
    return resolve_devices(inventory, {"p", "default", "p", [=](std::string_view) { return is_alone; }}, devices);
  }

  DeviceAsk ask_with(std::string_view devices) {
    put_claim("asked", devices);
    return ask_for({"asked"});
  }

  // The chosen devices, or else the problem or the cause. `plan` is set on success.
  std::string outcome(const DeviceAsk& ask, const NodeSpec& node = {.name = "a"}, const DeviceTerms& terms = {}) {
    if (!ask.problem.empty()) return ask.problem;
    if (!solver.solve(ask, node, terms)) return solver.lack();
    plan = solver.plan();
    std::vector<std::string> names;
    for (const ClaimPlan& claim : plan.claims) {
      for (const DeviceChoice& choice : claim.devices) names.push_back(choice.device);
    }
    return fmt::format("{}", fmt::join(names, " "));
  }

  std::string outcome_of(std::string_view requests, std::string_view rest = "") {
    return outcome(ask_with(fmt::format("requests: [{}], {}", requests, rest)));
  }

  // As outcome_of(), and a pod of that name then holds the devices, in a claim of that name.
  std::string take(const std::string& name, std::string_view requests) {
    put_claim(name, fmt::format("requests: [{}]", requests));
    plan = {};
    std::string result = outcome(ask_for({name}));
    ledger.count("default", name, plan, 1, false);
    return result;
  }

  Catalog catalog;
  DeviceInventory inventory{catalog, Settings{}.device_resources()};
  DeviceLedger ledger{inventory};
  DeviceSolver solver{inventory, ledger};
  DevicePlan plan;
};

class DevicesTest : public ::testing::Test, public World {};

inline constexpr const char* kLack = "lack devices for claim c";

inline std::string lack_as(std::string_view detail) { return fmt::format("{} ({})", kLack, detail); }

}  // namespace rota::testing_devices
