#pragma once

#include <string>

#include "engine/model/check.h"

namespace rota {

// The message of the InputError that `action` throws, or "accepted" if it throws none.
template <typename Action>
std::string refusal_of(Action action) {
  try {
    action();
    return "accepted";
  } catch (const InputError& error) {
    return error.what();
  }
}

}  // namespace rota
