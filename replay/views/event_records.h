#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "engine/projector/state.h"

// YuniKorn's event records, with its numbers. They are derived from the log's events, and are stored nowhere.

namespace rota {

enum class RecordType : std::uint8_t { Request = 1, App, Node, Queue, UserOrGroup };
enum class RecordChange : std::uint8_t { None, Set, Add, Remove };

enum class RecordDetail : std::uint16_t {
  None = 0,
  RequestGone = 100,
  RequestTimedOut = 102,
  AppAllocation = 200,
  AppRequest,
  AppRejected,
  AppNew,
  AppAccepted,
  AppStarting,
  AppRunning,
  AppCompleting,
  AppCompleted,
  AppFailing,
  AppFailed,
  AppResuming,
  AppExpired,
  AppHeldByQueue,
  AppFreedByQueue,
  AppHeldByAccount,
  AppFreedByAccount,
  NodeRemoved = 300,
  NodeSchedulable = 302,
  NodeAllocation,
  NodeCapacity,
  NodeOccupied,
  NodeReservation,
  QueueDynamic = 401,
  QueueType,
  QueueMax,
  QueueGuaranteed,
  QueueApp,
  QueueQuotaPreemption = 407,
  PodEnded = 500,
  PodPreempted,
  PodTimedOut,
  PodReplaced,
  PodLostNode,
  UserLimit = 600,
  GroupLimit,
  GroupChosen,
  UserUsage,
  GroupUsage
};

// What it points at lives only as long as the call that it is passed to.
struct EventRecord {
  RecordType type{};
  std::string_view object;
  RecordChange change{};
  RecordDetail detail{};
  std::string_view reference;
  const Resources* resource = nullptr;
  std::string_view message;
};

using RecordSink = std::function<void(const EventRecord&)>;

// The records of one event, given the state just before it.
void derive_records(const State& before, const Event& event, const RecordSink& sink);

std::string record_json(const EventRecord& record, Time time);

}  // namespace rota
