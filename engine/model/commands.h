#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/model/enum_names.h"
#include "engine/model/ids.h"
#include "engine/model/time.h"

// What people tell the scheduler to do with a queue or an application.

namespace rota {

enum class CommandKind : std::uint8_t { Pause, Resume, Hold, Release, Top, Move, Cancel };
template <>
inline constexpr auto kNames<CommandKind> = names("Pause", "Resume", "Hold", "Release", "Top", "Move", "Cancel");

constexpr bool is_about_queue(CommandKind kind) { return kind <= CommandKind::Resume; }

// By what right a command was given. Nobody undoes one of a higher role than theirs.
enum class CommandRole : std::uint8_t { Owner, QueueAdmin, Operator };
template <>
inline constexpr auto kNames<CommandRole> = names("Owner", "QueueAdmin", "Operator");

// A command as it was carried out.
struct Directive {
  Seq seq = 0;  // Of its event.
  Time time;
  std::string user;
  CommandRole role = CommandRole::Owner;
  std::string reason;
  std::optional<Duration> length;  // A pause or a hold ends by itself after this.
  bool new_only = false;           // A pause spares the applications that have started.

  std::optional<Time> until() const { return length ? std::optional(time + *length) : std::nullopt; }
  bool operator==(const Directive&) const = default;
};

// Someone whom the API server has authenticated.
struct Caller {
  std::string user;
  std::vector<std::string> groups;
  bool is_operator = false;  // Otherwise a member, who is kept to a scope.
  bool operator==(const Caller&) const = default;
};

// A command as it is asked for. The engine checks every field.
struct CommandRequest {
  CommandKind kind{};
  std::string subject;      // A queue's path, in any case and with or without "root.", or an application's id.
  std::string destination;  // For Move, a path likewise.
  std::optional<Duration> length;
  bool new_only = false;
  std::string reason;
  Caller caller;
  bool operator==(const CommandRequest&) const = default;
};

inline constexpr std::size_t kLongestCommandReason = 500;  // Bytes.

enum class CommandVerdict : std::uint8_t {
  Done,
  Unchanged,     // Things were so already.
  Malformed,     // A field does not suit the command, or is out of range.
  UnknownApp,    // Or finished. For a member, also one outside their scope.
  UnknownQueue,  // The subject, or the destination of a Move.
  Forbidden,
  Refused,      // Not in the present state, as a move of work that runs.
  Unavailable,  // Rota only observes, or is not ready.
};
template <>
inline constexpr auto kNames<CommandVerdict> =
    names("Done", "Unchanged", "Malformed", "UnknownApp", "UnknownQueue", "Forbidden", "Refused", "Unavailable");

// It names nothing outside the caller's scope.
struct CommandResult {
  CommandVerdict verdict = CommandVerdict::Done;
  std::string message;  // A sentence.
  std::vector<std::string> warnings;
  Seq seq = 0;  // Of its event, if it was Done.
};

}  // namespace rota
