#include "tests/simulation/seeded/commander.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/model/check.h"

namespace rota {
namespace {

using enum CommandKind;

Caller the_operator() { return {.user = std::string(kOperator), .is_operator = true}; }

std::string words_of(const CommandRequest& request) {
  return fmt::format("{}: {} {}{}{}{} by {}", request.reason, name_of(request.kind), request.subject,
                     request.destination.empty() ? "" : " to " + request.destination,
                     request.length ? " for " + format_duration(*request.length) : "",
                     request.new_only ? " new only" : "", request.caller.user);
}

// Whether the command is likely to change something.
bool suits(CommandKind kind, const App& app) {
  if (kind == Release) return static_cast<bool>(app.hold);
  if (kind == Move) return app.real.holding() + app.placeholders.holding() == 0;
  return kind == Cancel || app.real.pending() > 0;
}

}  // namespace

void Commander::maybe_give(int chances) {
  if (commands_left_ == 0 || !dice_.one_in(chances)) return;
  --commands_left_;
  give(random_request());
}

void Commander::note(const Frame& frame) {
  for (const Event& event : frame.events) {
    if (const auto* given = std::get_if<CommandGiven>(&event)) logged_[given->directive->seq] = *given;
  }
}

void Commander::lift_all() {
  for (const auto& [path, queue] : world_.state().queues) {
    if (queue.pause) give({.kind = Resume, .subject = path, .caller = the_operator()});
  }
  for (const auto& [id, app] : world_.state().apps) {
    if (app.hold && !is_finished(app.state)) give({.kind = Release, .subject = app.spec->id, .caller = the_operator()});
  }
}

void Commander::check_all_answered() const { ROTA_CHECK(answered_ == given_, "a command was never answered"); }

CommandRequest Commander::random_request() {
  CommandRequest request{
      .kind = dice_.one_of<CommandKind>({Pause, Pause, Resume, Hold, Hold, Release, Top, Top, Move, Move, Cancel})};
  request.caller = the_operator();
  if (!dice_.one_in(2)) request.caller = dice_.one_of<Caller>({{"ana", {"dev"}}, {"ben", {"dev"}}, {"cho", {"ops"}}});
  if (is_about_queue(request.kind)) {
    request.subject = some_queue();
  } else {
    const App* app = some_app(request.kind);
    request.subject = app != nullptr ? app->spec->id : "nothing";
    if (request.kind == Move) request.destination = some_leaf_for(app);
  }
  if ((request.kind == Pause || request.kind == Hold) && !dice_.one_in(3)) {
    request.length = Duration(1) + dice_.up_to(std::chrono::seconds(dice_.one_in(8) ? 600 : 30));
  }
  request.new_only = request.kind == Pause && dice_.one_in(3);
  return request;
}

std::string Commander::some_queue() {
  std::vector<std::string> paths{"root.nowhere"};
  for (const auto& [path, queue] : world_.state().queues) paths.insert(paths.end(), queue.pause ? 4 : 1, path);
  return dice_.one_of(paths);
}

const App* Commander::some_app(CommandKind kind) {
  std::vector<const App*> apps{nullptr};
  for (const auto& [id, app] : world_.state().apps) {
    if (app.real.live() > 0) apps.insert(apps.end(), suits(kind, app) ? 8 : 1, &app);
  }
  return dice_.one_of(apps);
}

// Only leaves named "w" limit no pod. Elsewhere a service might be ended and replaced for ever.
std::string Commander::some_leaf_for(const App* app) {
  const auto is_service = [](const auto& entry) { return entry.second->spec.always_recreated; };
  if (app != nullptr && std::ranges::any_of(app->pods, is_service)) return dice_.one_of<std::string>({"a.w", "b.w"});
  return dice_.one_of<std::string>({"root.a.x", "root.a.w", "root.b.x", "root.b.w", "root.c", "root.a"});
}

void Commander::give(CommandRequest request) {
  request.reason = fmt::format("no. {}", ++given_);
  world_.cluster().ask(request, [this, request](const CommandResult& result) {
    ++answered_;
    if (transcript_ != nullptr) {
      transcript_->add(world_.elapsed(), "command " + words_of(request),
                       fmt::format("{} {}: {}", name_of(request.kind), name_of(result.verdict), result.message));
    }
    check_answer(request, result);
  });
}

void Commander::check_answer(const CommandRequest& request, const CommandResult& result) const {
  const std::string command = "the command " + words_of(request);
  ROTA_CHECK(result.verdict != CommandVerdict::Malformed, command + " is called malformed");
  ROTA_CHECK(result.verdict != CommandVerdict::Forbidden || !request.caller.is_operator, command + " is forbidden");
  if (result.verdict != CommandVerdict::Done) return;
  const auto found = logged_.find(result.seq);
  ROTA_CHECK(found != logged_.end() && result.seq <= world_.state().seq, command + " is answered before it is durable");
  const Directive& logged = *found->second.directive;
  ROTA_CHECK(found->second.kind == request.kind && logged.user == request.caller.user &&
                 logged.reason == request.reason && logged.length == request.length &&
                 logged.new_only == request.new_only,
             command + " is logged as another");
}

}  // namespace rota
