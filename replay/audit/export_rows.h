#pragma once

#include <span>
#include <string>
#include <string_view>

#include "replay/audit/commands.h"
#include "replay/audit/export.h"
#include "replay/audit/grants.h"
#include "replay/audit/holder_change.h"
#include "replay/audit/transition.h"

// The rows of each kind of export.

namespace rota::audit {

std::span<const std::string_view> columns_of(ExportSubject what);

// What every row says of its event.
struct RowStamp {
  Seq seq = 0;
  std::string_view time;
  std::string_view log_id;
};

// These take the state just before the event.
void write_transition(RowWriter& rows, const RowStamp& stamp, const State& state, const Transition& transition,
                      Grants& grants);
void write_event(RowWriter& rows, const RowStamp& stamp, const Subject& subject, const Event& event);
void write_budget_mark(RowWriter& rows, const RowStamp& stamp, const BudgetMarked& marked);
void write_holder_change(RowWriter& rows, const RowStamp& stamp, const State& state, const HolderChange& change);
// Writes nothing for an event that leaves the configuration alone.
void write_config_change(RowWriter& rows, const RowStamp& stamp, const State& state, const Event& event);

// In the columns of the transitions, and in those of its own kind.
void write_command_among_transitions(RowWriter& rows, const RowStamp& stamp, const CommandRecord& command);
void write_command(RowWriter& rows, const RowStamp& stamp, const CommandRecord& command);

// The application has just finished by that move.
void write_summary(RowWriter& rows, const RowStamp& stamp, const State& state, const AppMoved& move,
                   const Scope& scope);

}  // namespace rota::audit
