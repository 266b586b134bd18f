#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "engine/cel/selector.h"

namespace rota {

// Selectors that must all be true of a device.
struct DeviceSelection {
  cel::Verdict evaluate(const cel::Device& device) const;

  std::uint64_t id = 0;  // Its table gives no other the same.
  std::vector<cel::Selector> selectors;
  std::string refusal;  // Of the first selector that is refused.
};

// Compiles each distinct list once, and in time forgets those that nobody else holds.
class DeviceSelections {
 public:
  std::shared_ptr<const DeviceSelection> get(const std::vector<std::string>& expressions);

 private:
  static constexpr std::size_t kAlwaysKept = 256;

  std::map<std::vector<std::string>, std::shared_ptr<const DeviceSelection>> known_;
  std::size_t next_sweep_ = kAlwaysKept;
  std::uint64_t last_id_ = 0;
};

}  // namespace rota
