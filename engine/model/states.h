#pragma once

#include <cstdint>
#include <string_view>

#include "engine/model/enum_names.h"

namespace rota {

enum class AppState : std::uint8_t {
  New,
  Accepted,
  Starting,
  Running,
  Completing,
  Completed,
  Resuming,
  Failing,
  Failed,
  Rejected,
  Expired
};
template <>
inline constexpr auto kNames<AppState> = names("New", "Accepted", "Starting", "Running", "Completing", "Completed",
                                               "Resuming", "Failing", "Failed", "Rejected", "Expired");

enum class PodState : std::uint8_t {
  Pending,
  Allocated,
  Bound,
  Running,
  Terminating,
  Succeeded,
  Failed,
  Deleted,
  Lost,
  Rejected
};
template <>
inline constexpr auto kNames<PodState> = names("Pending", "Allocated", "Bound", "Running", "Terminating", "Succeeded",
                                               "Failed", "Deleted", "Lost", "Rejected");

enum class Outcome : std::uint8_t { Succeeded, Failed, Cancelled, NeverStarted, Rejected, Unknown };
template <>
inline constexpr auto kNames<Outcome> =
    names("Succeeded", "Failed", "Cancelled", "NeverStarted", "Rejected", "Unknown");

// Ordinary covers an application that declares no gang, and one whose gang was given up.
enum class GangPhase : std::uint8_t { Ordinary, Gathering, Complete };
template <>
inline constexpr auto kNames<GangPhase> = names("Ordinary", "Gathering", "Complete");

// Whether the pod's request is charged to a node.
constexpr bool is_holding(PodState state) { return state >= PodState::Allocated && state <= PodState::Terminating; }
constexpr bool is_live(PodState state) { return state <= PodState::Terminating; }

constexpr bool counts_as_running(AppState state) { return state == AppState::Starting || state == AppState::Running; }
constexpr bool is_finished(AppState state) { return state == AppState::Completed || state >= AppState::Failed; }

// The two transition tables.
bool is_legal(AppState from, AppState to);
bool is_legal(PodState from, PodState to);

// It holds a node, and is not terminating.
constexpr bool is_standing(PodState state) { return is_holding(state) && state != PodState::Terminating; }

}  // namespace rota
