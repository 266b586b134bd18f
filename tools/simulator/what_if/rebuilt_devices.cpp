#include "tools/simulator/what_if/rebuilt_devices.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/objects/yaml.h"

namespace rota::what_if {
namespace {

constexpr std::string_view kCountedAs = "rota/countedAs";

std::string attribute_in_cel(std::string_view attribute) {
  const std::size_t slash = attribute.find('/');
  return fmt::format("device.attributes[{}][{}]", json_quoted(attribute.substr(0, slash)),
                     json_quoted(attribute.substr(slash + 1)));
}

// The devices of an added slice are real ones, and their models have spaces where the log has dashes.
std::string model_selector(const std::string& attribute, const std::string& model) {
  std::string pattern = "^\\Q";
  for (const char each : model) pattern += each == '-' ? "\\E[- ]\\Q" : std::string(1, each);
  return fmt::format("{}.matches({})", attribute_in_cel(attribute), json_quoted(pattern + "\\E$"));
}

// A real device belongs to the class that has its driver's name.
std::string class_selector(const std::string& name, const std::string& counted_as) {
  return fmt::format("device.attributes['rota'].?countedAs.orValue(device.driver) in [{}, {}]", json_quoted(counted_as),
                     json_quoted(name));
}

}  // namespace

std::string DeviceRebuilder::Lot::device_name() const {
  if (!capacities.empty()) return "shared";
  if (!model.empty()) return model + '-';
  return counted_as.ends_with("/device") ? "device-" : "unit-";
}

const DeviceResource* DeviceRebuilder::entry_of(std::string_view resource) const {
  const auto found = std::ranges::find(entries_, resource, &DeviceResource::resource);
  return found == entries_.end() || found->device_class.empty() ? nullptr : &*found;
}

std::vector<DeviceRebuilder::Lot> DeviceRebuilder::lots_of(const Resources& amounts) {
  std::vector<Lot> lots;
  std::map<std::string, std::vector<Label>> capacities;  // By driver.
  for (const auto& [name, amount] : amounts.extended()) {
    if (is_model_name(name) || amount <= 0) continue;
    const std::string driver = name.substr(0, name.find('/'));
    Lot lot{name, driver, "recorded-device." + driver, "", "", static_cast<std::int64_t>(amount)};
    if (const DeviceResource* entry = entry_of(name)) {
      lot.driver = lot.device_class = entry->device_class;
      lot.model_attribute = entry->model_attribute;
    } else if (name != driver + "/device") {
      capacities[driver].push_back({name.substr(name.find('/') + 1), std::to_string(lot.count)});
      continue;
    }
    for (const auto& [part, count] : amounts.extended()) {
      if (!is_model_name(part) || without_model(part) != name || count <= 0 || lot.model_attribute.empty()) continue;
      Lot& of_model = lots.emplace_back(lot);
      of_model.model = part.substr(name.size() + 1);
      of_model.count = std::min(lot.count, static_cast<std::int64_t>(count));
      lot.count -= of_model.count;
    }
    lots.push_back(std::move(lot));
  }
  std::erase_if(lots, [](const Lot& lot) { return lot.count == 0; });
  for (auto& [driver, sizes] : capacities) {
    lots.push_back({driver + "/share", driver, "recorded-share." + driver, "", "", 1, Labels(std::move(sizes))});
  }
  for (const Lot& lot : lots) classes_[lot.device_class].selectors = {class_selector(lot.device_class, lot.counted_as)};
  return lots;
}

std::vector<ResourceSliceObject> DeviceRebuilder::slices_of(const NodeSpec& node) {
  Resources counted = *node.counted;
  // The models of its plain devices follow from its labels again.
  for (const DeviceResource& entry : entries_) {
    const std::string_view model = node.labels.get(entry.model_label);
    const Amount plain = node.allocatable.get(entry.resource) - counted.get(entry.resource);
    if (!model.empty()) counted -= Resources{{model_name(entry.resource, model), plain}};
  }
  std::map<std::string, ResourceSliceBody> bodies;  // By driver.
  for (const Lot& lot : lots_of(counted)) {
    ListedDevice device{.name = lot.device_name(),
                        .attributes = {{std::string(kCountedAs), AttributeType::String, lot.counted_as}},
                        .is_shareable = !lot.capacities.empty()};
    if (!lot.model.empty()) device.attributes.push_back({lot.model_attribute, AttributeType::String, lot.model});
    for (const Label& size : lot.capacities) {
      device.capacities.push_back({.name = size.key, .value = size.value, .fallback = "0"});
    }
    for (std::int64_t number = 0; number < lot.count; ++number) {
      ListedDevice& listed = bodies[lot.driver].devices.emplace_back(device);
      if (!listed.is_shareable) listed.name += std::to_string(number);
    }
  }
  std::vector<ResourceSliceObject> slices;
  for (auto& [driver, body] : bodies) {
    body.driver = driver;
    body.pool = body.access.node_name = node.name;
    body.slice_count = 1;
    slices.push_back(
        {{.name = "recorded-" + node.name + '-' + driver}, std::make_shared<const ResourceSliceBody>(std::move(body))});
  }
  return slices;
}

ResourceClaimBody DeviceRebuilder::claim_for(const Resources& charge) {
  ResourceClaimBody claim;
  for (const Lot& lot : lots_of(charge)) {
    DeviceWish wish{.name = fmt::format("request-{}", claim.requests.size()),
                    .device_class = lot.device_class,
                    .count = lot.count,
                    .capacity = lot.capacities};
    if (!lot.model.empty()) wish.selectors = {model_selector(lot.model_attribute, lot.model)};
    claim.requests.push_back({wish.name, {wish}});
  }
  return claim;
}

ResourceClaimBody DeviceRebuilder::allocated_claim_for(const Resources& charge) {
  ResourceClaimBody claim = claim_for(charge);
  std::vector<DeviceChoice>& results = claim.allocation.emplace().results;
  auto request = claim.requests.begin();
  for (const Lot& lot : lots_of(charge)) {
    results.insert(
        results.end(), static_cast<std::size_t>(lot.count),
        {.request = (request++)->name, .driver = lot.driver, .device = lot.device_name(), .consumed = lot.capacities});
  }
  return claim;
}

void DeviceRebuilder::serve(const std::string& resource, const std::string& counted_as) {
  for (const Lot& lot : lots_of({{counted_as, 1}})) classes_[lot.device_class].extended_resource = resource;
}

std::vector<DeviceClassObject> DeviceRebuilder::classes() const {
  std::vector<DeviceClassObject> all;
  all.reserve(classes_.size());
  for (const auto& [name, body] : classes_)
    all.push_back({{.name = name}, std::make_shared<const DeviceClassBody>(body)});
  return all;
}

}  // namespace rota::what_if
