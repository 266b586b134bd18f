#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "engine/journal/ports.h"

// The API server's answers to a write that fails. Their tickets are unset.

namespace rota::simulated {

inline Answered reply(Verdict verdict, std::string message) {
  return {.verdict = verdict, .message = std::move(message)};
}

inline Answered not_found(std::string_view name) {
  return reply(Verdict::Gone, '"' + std::string(name) + "\" not found");
}

inline Answered stale() { return reply(Verdict::Conflict, "the object has been modified"); }

inline Answered another_uid() { return reply(Verdict::Conflict, "Precondition failed: UID"); }

inline Answered already_exists(std::string_view name) {
  return {
      .verdict = Verdict::Conflict, .message = '"' + std::string(name) + "\" already exists", .already_exists = true};
}

}  // namespace rota::simulated
