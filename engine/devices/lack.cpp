#include "engine/devices/lack.h"

#include <fmt/core.h>

#include <algorithm>

namespace rota {
namespace {

std::string what_bars(const ClaimAsk& claim, const WishAsk& wish, const PoolDevice& device) {
  if (device.is_refused) return "a device has " + device.listed->unsupported;
  for (const DeviceTaint& taint : device.taints) {
    if (!tolerates(wish.spec, taint)) return "a device has the taint " + taint.key;
  }
  for (const std::uint32_t index : wish.constraints) {
    const std::string& name = claim.constraints[index].attribute;
    const DeviceAttribute* attribute = device.attribute(name);
    if (attribute == nullptr) return "a device lacks the attribute " + name;
    if (attribute->type == AttributeType::Unreadable) return "Rota cannot read the list attribute " + name;
  }
  return "";
}

std::string detail_of_wish(const ClaimAsk& claim, const WishAsk& wish, std::span<const DevicePool* const> pools,
                           const NodeSpec& node) {
  using Answer = DevicePool::Verdicts::Answer;
  if (!wish.class_fault.empty())
    return fmt::format("the DeviceClass {} has {}", wish.spec.device_class, wish.class_fault);
  if (wish.spec.count > kMostDevicesOfClaim) return std::string(kTooManyDevices);
  std::string detail;
  for (const DevicePool* pool : pools) {
    const std::vector<Answer>& answers = pool->verdicts_of(*wish.selection).answers;
    const bool matters = wish.spec.wants_all || answers.empty() || std::ranges::count(answers, Answer::Yes) > 0;
    if (!pool->fault.empty() && matters) return fmt::format("a pool of {} {}", pool->driver, pool->fault);
    for (std::size_t index = 0; index < answers.size(); ++index) {
      const PoolDevice& device = pool->devices[index];
      if (answers[index] == Answer::No || !device.reaches(node)) continue;
      if (answers[index] == Answer::Error) return "a selector fails: " + wish.selection->evaluate(device.facts).error;
      if (detail.empty()) detail = what_bars(claim, wish, device);
    }
  }
  return detail;
}

}  // namespace

std::string detail_of_lack(const ClaimAsk& claim, const RequestAsk& request, std::span<const DevicePool* const> pools,
                           const NodeSpec& node) {
  for (const WishAsk& wish : request.wishes) {
    if (std::string detail = detail_of_wish(claim, wish, pools, node); !detail.empty()) return detail;
  }
  return "";
}

}  // namespace rota
