#pragma once

#include "engine/projector/state.h"

// What each event does; for apply() alone. `state.seq` is already the event's own.

namespace rota::folds {

// apply_cluster.cpp
void fold(State& state, const SchedulerAttached& event);
void fold(State& state, const Gap& event);
void fold(State& state, const Away& event);
void fold(State& state, const ConfigAccepted& event);
void fold(State& state, const ConfigRefused& event);
void fold(State& state, const QueueDefined& event);
void fold(State& state, const QueueRemoved& event);
void fold(State& state, const QuotaDeadlineSet& event);
void fold(State& state, const HolderSet& event);
void fold(State& state, const NodeAdded& event);
void fold(State& state, const NodeUpdated& event);
void fold(State& state, const NodeRemoved& event);

// apply_apps.cpp
void fold(State& state, const AppSubmitted& event);
void fold(State& state, const AppMoved& event);
void fold(State& state, const AppRegrouped& event);
void fold(State& state, const WaitingSet& event);
void fold(State& state, const GangMoved& event);
void fold(State& state, const GangDeadlineSet& event);
void fold(State& state, const GangBroken& event);
void fold(State& state, const PlaceholderOrdered& event);

// apply_pods.cpp
void fold(State& state, const ShapeDefined& event);
void fold(State& state, const PodAdded& event);
void fold(State& state, const ForeignPodAdded& event);
void fold(State& state, const PodUpdated& event);
void fold(State& state, const LimitLowered& event);
void fold(State& state, const RunTimeReset& event);
void fold(State& state, const PodOverdue& event);
void fold(State& state, const PodMoved& event);
void fold(State& state, const PodForgotten& event);
void fold(State& state, const PodDoomed& event);
void fold(State& state, const ReservationSet& event);
void fold(State& state, const VolumePlanSet& event);

void fold(State& state, const CommandGiven& event);
void fold(State& state, const CommandLapsed& event);

void fold(State& state, const GroupDefined& event);
void fold(State& state, const GroupTermsSet& event);
void fold(State& state, const GroupRemoved& event);
void fold(State& state, const PodJoined& event);
void fold(State& state, const PodPicked& event);
void fold(State& state, const RoomHoldSet& event);
void fold(State& state, const BindsWithheld& event);
void fold(State& state, const GroupClockSet& event);
void fold(State& state, const AppPlaced& event);
// Of a live pod that is in no group.
void join_group(State& state, Pod& pod, GroupId id);

// metering.cpp
void fold(State& state, const BudgetMarked& event);

// apply_devices.cpp
void fold(State& state, const DevicePlanSet& event);
void fold(State& state, const ClaimReleaseOrdered& event);
void fold(State& state, const ClaimReleased& event);

}  // namespace rota::folds
