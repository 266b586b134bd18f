#include "tools/simulator/what_if/recorded_commands.h"

namespace rota::what_if {
namespace {

CommandRequest with_terms_of(const Directive& directive, CommandRequest request) {
  request.length = directive.length;
  request.new_only = directive.new_only;
  request.reason = directive.reason;
  request.caller = {.user = directive.user, .is_operator = true};
  return request;
}

std::vector<CommandRequest> in_order(std::map<Seq, CommandRequest>& by_seq) {
  std::vector<CommandRequest> requests;
  requests.reserve(by_seq.size());
  for (auto& [seq, request] : by_seq) requests.push_back(std::move(request));
  return requests;
}

}  // namespace

std::vector<CommandRequest> requests_like(const CommandGiven& event, const State& state) {
  const App* app = is_about_queue(event.kind) ? nullptr : &state.apps.at(event.app);
  const CommandRequest request = with_terms_of(
      *event.directive,
      {event.kind, app != nullptr ? app->spec->id : event.queue, event.kind == CommandKind::Move ? event.queue : ""});
  const Shared<Directive>& replaced = app != nullptr ? app->hold : state.find_queue(event.queue)->pause;
  if (!request.length || !replaced->length) return {request};
  // Its time began anew. Among operators alone, it could pass for a repeat of the one before.
  const CommandKind undoing = app != nullptr ? CommandKind::Release : CommandKind::Resume;
  return {{.kind = undoing, .subject = request.subject, .caller = request.caller}, request};
}

std::vector<CommandRequest> StandingCommands::at_start(const State& base, Time now) {
  base_seq_ = base.seq;
  Due due;
  for (const auto& [path, queue] : base.queues) {
    if (queue.managed) collect(queue, now, due);
  }
  for (const auto& [id, app] : base.apps) {
    if (app.real.live() > 0) collect(app, now, due);
  }
  return in_order(due);
}

std::vector<CommandRequest> StandingCommands::at_arrival(const Pod& pod, Time now) {
  Due due;
  if (pod.app != nullptr && !pod.spec.placeholder) collect(*pod.app, now, due);
  return in_order(due);
}

void StandingCommands::collect(const Queue& queue, Time now, Due& due) {
  if (queue.pause) collect(queue.pause, {CommandKind::Pause, queue.path()}, now, due);
}

void StandingCommands::collect(const App& app, Time now, Due& due) {
  for (const Queue* queue = app.queue; queue != nullptr; queue = queue->parent) collect(*queue, now, due);
  if (app.move) collect(app.move, {CommandKind::Move, app.spec->id, app.queue_path}, now, due);
  if (app.hold) collect(app.hold, {CommandKind::Hold, app.spec->id}, now, due);
  if (app.top) collect(app.top, {CommandKind::Top, app.spec->id}, now, due);
}

void StandingCommands::collect(const Shared<Directive>& directive, CommandRequest request, Time now, Due& due) {
  const std::optional<Time> until = directive->until();
  if (directive->seq > base_seq_ || (until && *until <= now) || !given_.insert(directive->seq).second) return;
  request = with_terms_of(*directive, std::move(request));
  if (until) request.length = *until - now;
  due.emplace(directive->seq, std::move(request));
}

}  // namespace rota::what_if
