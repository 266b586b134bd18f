#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/queues/scope.h"

namespace rota::audit {

// What one event does to the holder of a leaf. The views are valid until the event is applied.
struct HolderChange {
  enum class Type : std::uint8_t { Came, Changed, Replaced, Went };

  Type type{};
  std::string_view leaf;
  Shared<Holder> before;
  Shared<Holder> after;
  std::string reason;  // Why it went.

  // The one that came or stays, or else the one that went.
  const Holder& holder() const { return after ? *after : *before; }
};

// Whether they are one holder, at two times. A gang's first waiting placeholder may change meanwhile.
bool is_same_holder(const Holder& one, const Holder& other);

// Unset for any other event. `state` is the one just before the event. A holder outside the scope is as none.
std::optional<HolderChange> holder_change_of(const State& state, const Event& event, const Scope& scope);

}  // namespace rota::audit

template <>
inline constexpr auto rota::kNames<rota::audit::HolderChange::Type> =
    rota::names("Came", "Changed", "Replaced", "Went");
