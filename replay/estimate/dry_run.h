#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "engine/queues/scope.h"

namespace rota {

struct ForecastOptions;

enum class DryVerdict : std::uint8_t { Starts, Waits, Rejected };
template <>
inline constexpr auto kNames<DryVerdict> = names("Starts", "Waits", "Rejected");

// What would become of pods that came now.
struct DryRun {
  DryVerdict verdict = DryVerdict::Waits;
  std::string_view reason;  // These two say why it waits or is rejected.
  std::string message;
  std::string application;
  std::string queue;
  std::string user;
  std::size_t pods = 0;
  RunTime run_time;  // The longest of its pods'.
  std::optional<Time> promise;
  std::optional<Time> start;  // Of its first pod, or its gang.
  std::optional<Time> cut_at;
};

// `options` has at least one pod, which the state's scheduler serves. They join no application or pod group that the
// scope does not see, so the answer tells nothing about those. Throws InputError if nothing could be scheduled yet.
DryRun dry_run(State state, ForecastOptions options, const Scope& scope = Scope::everything());

}  // namespace rota
