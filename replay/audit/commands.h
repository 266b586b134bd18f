#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/queues/scope.h"
#include "replay/report_io/document.h"

namespace rota::audit {

// A command that changed something, or the end of one whose time was over.
struct CommandRecord {
  Seq seq = 0;
  Time time;
  CommandKind kind{};
  bool has_lapsed = false;
  Shared<Directive> directive;  // For a lapse, that of the command that lapsed, if it is known.
  std::string queue;            // What is paused or resumed, or where the application was.
  std::string destination;
  AppId instance{};  // These three are unset for a queue's.
  std::string application;
  std::string user;

  // Its kind, or "PauseLapsed" or "HoldLapsed".
  std::string_view name() const;
  std::string_view target() const { return is_about_queue(kind) ? queue : application; }
  // "paused by ana for 1h0m0s: the disk is full".
  std::string in_words() const;
};

// These two leave out what the event does not tell.
CommandRecord record_of(const CommandGiven& event);
CommandRecord record_of(const CommandLapsed& event, Seq seq, Time time);

// Unset for any other event, and for one outside the scope. `state` is the one just before the event.
std::optional<CommandRecord> command_of(const State& state, Seq seq, const Event& event, const Scope& scope);

// "cancelled by ana: it runs wild".
std::string describe_command(CommandKind kind, const Shared<Directive>& directive);

// One with no rows yet, and a row for it.
Table command_table();
std::vector<Cell> cells_of(const CommandRecord& command);

}  // namespace rota::audit
