#pragma once

#include <stdexcept>
#include <string_view>

namespace rota {

// Something that a person gave us is wrong. The message names the cause and is fit to show as it is.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The state, or an event applied to it, breaks a rule that always holds. The state is unusable afterwards.
class InvariantViolation : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

[[noreturn]] void fail_invariant(std::string_view what);

}  // namespace rota

// Stays on in release builds. `what` is evaluated only on failure.
#define ROTA_CHECK(condition, what) ((condition) ? static_cast<void>(0) : ::rota::fail_invariant(what))
