#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "engine/cel/device.h"

// The part of CEL that device selectors use, which docs/devices.md lists.

namespace rota::cel {

inline constexpr std::size_t kMostLength = 10 * 1024;  // In bytes, as in Kubernetes.
inline constexpr int kMostNesting = 250;
inline constexpr int kMostSteps = 20'000;  // For one device.

struct Verdict {
  bool matches = false;
  std::string error;  // If it is not empty, the selector has no value for the device, and `matches` is false.
};

struct Program;

// A compiled expression. Copies share it, and any thread may evaluate it.
class Selector {
 public:
  explicit Selector(std::string_view expression);

  // Why the expression cannot be used, such as "the function split() is not supported". Empty if it can.
  const std::string& refusal() const { return refusal_; }

  // A selector that is refused gives its refusal as the error.
  Verdict evaluate(const Device& device) const;

 private:
  std::shared_ptr<const Program> program_;
  std::string refusal_;
};

}  // namespace rota::cel
