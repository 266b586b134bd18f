#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "engine/cel/value.h"

// The functions and operators that need the values of all their operands.

namespace rota::cel {

using Operands = std::span<const Value>;

inline constexpr std::size_t kMostOperands = 2;

struct Function {
  enum Form { Global = 1, Method = 2, Operator = 4 };

  // No operand is an Error.
  Value call(Operands operands, Run& run) const;

  std::string_view name;
  int forms = 0;
  std::size_t arity = 0;  // A method's receiver counts.
  // Unset if it does not take such types.
  std::optional<Value> (*apply)(Operands operands, Run& run) = nullptr;
};

// Null if there is none.
const Function* find_function(std::string_view name, Function::Form form, std::size_t arity);

}  // namespace rota::cel
