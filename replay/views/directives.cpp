#include "replay/views/directives.h"

#include <initializer_list>
#include <vector>

#include "engine/commands/rights.h"
#include "engine/objects/text.h"
#include "engine/queues/directives.h"
#include "replay/views/discretion.h"
#include "replay/views/units.h"

namespace rota {
namespace {

// Leaves the object open.
JsonWriter& begin_directive(JsonWriter& json, const Directive& directive, bool with_who_and_why) {
  json.begin_object().field("seq", directive.seq).field("time", unix_nanoseconds(directive.time));
  json.field("role", name_of(directive.role)).field_if_set("newOnly", directive.new_only);
  if (const std::optional<Time> until = directive.until()) json.field("until", unix_nanoseconds(*until));
  if (with_who_and_why) json.field("user", directive.user).field_if_set("reason", directive.reason);
  return json;
}

void write_pause(JsonWriter& json, const Queue& paused, const Scope& scope) {
  begin_directive(json, *paused.pause, is_concerned_by(scope, paused)).field("queue", paused.path()).end_object();
}

template <typename Subject>
void write_rights(JsonWriter& json, const Subject& subject, const Viewer& viewer,
                  std::initializer_list<CommandKind> kinds) {
  std::vector<std::string> commands;
  for (const CommandKind kind : kinds) {
    if (viewer.commands != nullptr && why_forbidden(*viewer.commands, kind, subject).empty()) {
      commands.push_back(lower_case(name_of(kind)));
    }
  }
  json.array_if_any("commands", commands);
}

}  // namespace

void write_directives(JsonWriter& json, const App& app, const Viewer& viewer) {
  const auto write_if_given = [&json](std::string_view name, const Shared<Directive>& directive) {
    if (directive) begin_directive(json.key(name), *directive, /*with_who_and_why=*/true).end_object();
  };
  write_if_given("hold", app.hold);
  write_if_given("top", app.top);
  write_if_given("move", app.move);
  write_if_given("cancellation", app.cancellation);
  if (app.queue == nullptr) return;
  const Queue* paused = app.queue;
  while (paused != nullptr && !pause_applies(*paused, app)) paused = paused->parent;
  if (paused != nullptr) write_pause(json.key("pause"), *paused, viewer.scope);
  using enum CommandKind;
  write_rights(json, app, viewer, {Hold, Release, Top, Move, Cancel});
}

void write_directives(JsonWriter& json, const Queue& queue, const Viewer& viewer) {
  if (queue.pause) write_pause(json.key("pause"), queue, viewer.scope);
  if (const Queue* above = nearest_paused(queue.parent)) json.field("pausedBy", above->path());
  write_rights(json, queue, viewer, {CommandKind::Pause, CommandKind::Resume});
}

void write_pauses(JsonWriter& json, const State& state, const Scope& scope) {
  json.key("paused").begin_array();
  for (const auto& [path, queue] : state.queues) {
    if (queue.pause && scope.sees(queue)) write_pause(json, queue, scope);
  }
  json.end_array();
}

const Queue* nearest_paused(const Queue* queue) {
  while (queue != nullptr && !queue->pause) queue = queue->parent;
  return queue;
}

}  // namespace rota
