#include "replay/audit/commands.h"

#include <fmt/core.h>

#include "engine/model/check.h"
#include "engine/projector/all_apps.h"
#include "replay/views/discretion.h"

namespace rota::audit {
namespace {

constexpr auto kCommandsDone = names("paused", "resumed", "held", "released", "put first", "moved", "cancelled");
static_assert(kCommandsDone.size() == kNames<CommandKind>.size());

std::string by_whom_and_why(const Directive& directive) {
  std::string text = " by " + directive.user;
  if (directive.length) text += " for " + format_duration(*directive.length);
  if (directive.new_only) text += ", for applications that have not started";
  return directive.reason.empty() ? text : text + ": " + directive.reason;
}

// Each of these two returns whether the scope sees the command.
bool complete_for_queue(CommandRecord& command, const State& state, const Scope& scope) {
  const Queue* const queue = state.find_queue(command.queue);
  ROTA_CHECK(queue != nullptr, "a command is about a queue that does not exist");
  if (command.has_lapsed) command.directive = queue->pause;
  return is_concerned_by(scope, *queue);
}

bool complete_for_app(CommandRecord& command, const State& state, const Scope& scope) {
  const std::shared_ptr<const App> app = recall_app(state, command.instance);
  ROTA_CHECK(app != nullptr, "a command is about an application that does not exist");
  const bool arrives = command.kind == CommandKind::Move && scope.covers(command.destination);
  const Discretion discretion(scope, *app);
  if (command.has_lapsed) command.directive = app->hold;
  command.application = app->spec->id;
  command.user = app->spec->user;
  command.queue = discretion.queue(app->queue_path);
  if (!scope.owns(*app->spec)) command.destination = std::string(discretion.queue(command.destination));
  return arrives || scope.sees(*app);
}

}  // namespace

std::string_view CommandRecord::name() const {
  if (!has_lapsed) return name_of(kind);
  return kind == CommandKind::Pause ? "PauseLapsed" : "HoldLapsed";
}

std::string CommandRecord::in_words() const {
  if (has_lapsed) return fmt::format("the time of its {} is over", kind == CommandKind::Pause ? "pause" : "hold");
  if (kind != CommandKind::Move || destination.empty()) return describe_command(kind, directive);
  return fmt::format("moved to {}{}", destination, by_whom_and_why(*directive));
}

CommandRecord record_of(const CommandGiven& event) {
  CommandRecord command{.seq = event.directive->seq,
                        .time = event.directive->time,
                        .kind = event.kind,
                        .directive = event.directive,
                        .instance = event.app};
  (is_about_queue(event.kind) ? command.queue : command.destination) = event.queue;
  return command;
}

CommandRecord record_of(const CommandLapsed& event, Seq seq, Time time) {
  return {.seq = seq,
          .time = time,
          .kind = event.app == AppId::None ? CommandKind::Pause : CommandKind::Hold,
          .has_lapsed = true,
          .queue = event.queue,
          .instance = event.app};
}

std::optional<CommandRecord> command_of(const State& state, Seq seq, const Event& event, const Scope& scope) {
  const auto* const given = std::get_if<CommandGiven>(&event);
  const auto* const lapsed = std::get_if<CommandLapsed>(&event);
  if (given == nullptr && lapsed == nullptr) return std::nullopt;
  CommandRecord command = given != nullptr ? record_of(*given) : record_of(*lapsed, seq, state.time);
  const auto complete = is_about_queue(command.kind) ? complete_for_queue : complete_for_app;
  if (!complete(command, state, scope)) return std::nullopt;
  return command;
}

std::string describe_command(CommandKind kind, const Shared<Directive>& directive) {
  return std::string(kCommandsDone.at(index_of(kind))) + (directive ? by_whom_and_why(*directive) : "");
}

Table command_table() {
  return {.key = "commands",
          .title = "Commands",
          .columns = {"seq", "time", "command", "queue", "application", "destination", "by", "role", "until", "newOnly",
                      "reason"},
          .sentences = {"reason"},
          .only_if_used = {"application", "destination", "until", "newOnly"}};
}

std::vector<Cell> cells_of(const CommandRecord& command) {
  const Directive& directive = *command.directive;
  return {command.seq,         command.time,
          command.name(),      command.queue,
          command.application, command.destination,
          directive.user,      command.directive ? Cell(directive.role) : Cell(),
          directive.until(),   directive.new_only ? Cell(Figure{1, "yes"}) : Cell(),
          directive.reason};
}

}  // namespace rota::audit
