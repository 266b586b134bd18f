#include "engine/model/devices.h"

#include <algorithm>

#include "engine/model/configuration.h"

namespace rota {

std::string model_name(std::string_view resource, std::string_view model) {
  std::string name = std::string(resource) + kModelMark + std::string(model);
  std::ranges::replace(name, ' ', '-');
  return name;
}

Amount amount_at_stake(const Resources& request, std::string_view resource) {
  return request.find(resource).value_or(request.get(without_model(resource)));
}

Resources without_models(const Resources& resources) {
  Resources rest;
  resources.for_each([&rest](std::string_view name, Amount amount) {
    if (!is_model_name(name)) rest.set(name, amount);
  });
  return rest;
}

const std::vector<DeviceResource>& Settings::device_resources() const {
  static const std::vector<DeviceResource> kDefault{{.resource = "nvidia.com/gpu",
                                                     .model_label = "nvidia.com/gpu.product",
                                                     .device_class = "gpu.nvidia.com",
                                                     .model_attribute = "gpu.nvidia.com/productName"}};
  return stated_device_resources ? stated_device_resources->entries : kDefault;
}

}  // namespace rota
