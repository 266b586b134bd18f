#pragma once

#include "replay/views/event_records.h"

// The parts of derive_records(). Each takes the state just before the event.

namespace rota::derivation {

using enum RecordChange;
using Detail = RecordDetail;
using Type = RecordType;

void derive(const State& state, const ConfigAccepted& event, const RecordSink& sink);
void derive(const State& state, const QueueDefined& event, const RecordSink& sink);
void derive(const State& state, const QueueRemoved& event, const RecordSink& sink);
void derive(const State& state, const QuotaDeadlineSet& event, const RecordSink& sink);
void derive(const State& state, const NodeAdded& event, const RecordSink& sink);
void derive(const State& state, const NodeUpdated& event, const RecordSink& sink);
void derive(const State& state, const NodeRemoved& event, const RecordSink& sink);

void derive(const State& state, const AppSubmitted& event, const RecordSink& sink);
void derive(const State& state, const AppPlaced& event, const RecordSink& sink);
void derive(const State& state, const AppMoved& event, const RecordSink& sink);
void derive(const State& state, const AppRegrouped& event, const RecordSink& sink);
void derive(const State& state, const CommandGiven& event, const RecordSink& sink);
void derive(const State& state, const WaitingSet& event, const RecordSink& sink);
void derive(const State& state, const PodAdded& event, const RecordSink& sink);
void derive(const State& state, const ForeignPodAdded& event, const RecordSink& sink);
void derive(const State& state, const PodUpdated& event, const RecordSink& sink);
void derive(const State& state, const PodMoved& event, const RecordSink& sink);
void derive(const State& state, const PodDoomed& event, const RecordSink& sink);
void derive(const State& state, const ReservationSet& event, const RecordSink& sink);

}  // namespace rota::derivation
