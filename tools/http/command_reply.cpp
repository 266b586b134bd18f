#include "tools/http/command_reply.h"

#include <fmt/core.h>

#include "engine/commands/request_check.h"
#include "engine/objects/json_writer.h"
#include "engine/objects/text.h"
#include "engine/projector/all_apps.h"
#include "engine/queues/scope.h"
#include "replay/report_io/text.h"

namespace rota {
namespace {

int status_of(CommandVerdict verdict) {
  switch (verdict) {
    case CommandVerdict::Done:
    case CommandVerdict::Unchanged:
      return 200;
    case CommandVerdict::Malformed:
      return 400;
    case CommandVerdict::Forbidden:
      return 403;
    case CommandVerdict::UnknownApp:
    case CommandVerdict::UnknownQueue:
      return 404;
    case CommandVerdict::Refused:
      return 409;
    case CommandVerdict::Unavailable:
      break;
  }
  return 503;
}

CommandResult with_matches(CommandResult result, const audit::NearMatches& matches) {
  result.message += matches.clause();
  return result;
}

CommandResult outside_scope(std::string_view name) {
  return {CommandVerdict::Forbidden,
          fmt::format("{} is outside your scope: your own applications, and the queues whose adminacl names you",
                      in_quotes(name))};
}

CommandResult explain_unknown_app(CommandResult result, std::string_view name, const State& state, const Scope& scope,
                                  bool reads_everything) {
  audit::NearMatches matches(name);
  std::pair<AppId, AppState> newest{};  // Of that id.
  bool lives_outside = false;
  for_each_brief(state, [&](const AppBrief& app) {
    const bool is_seen = scope.sees(app);
    if (app.name == name) {
      if (is_seen || reads_everything) newest = std::max(newest, {app.id, app.state});
      lives_outside = lives_outside || (!is_seen && !is_finished(app.state));
    } else if (is_seen && !is_finished(app.state)) {
      matches.offer(app.name);
      if (!app.known_as.empty()) matches.offer(app.known_as, app.name);
    }
  });
  if (lives_outside && reads_everything) return outside_scope(name);
  if (newest.first == AppId::None || !is_finished(newest.second)) return with_matches(std::move(result), matches);
  return with_matches({CommandVerdict::Refused, fmt::format("the application {} has finished: it is {}",
                                                            in_quotes(name), name_of(newest.second))},
                      matches);
}

CommandResult explain_unknown_queue(CommandResult result, std::string_view name, const State& state, const Scope& scope,
                                    bool reads_everything) {
  constexpr std::string_view kRoot = "root.";
  // The common start would make every short name near.
  const auto below_root = [&](std::string_view path) {
    return path.substr(path.starts_with(kRoot) ? kRoot.size() : 0);
  };
  const std::string wanted = full_queue_path(name);
  audit::NearMatches matches(below_root(wanted));
  for (const auto& [path, queue] : state.queues) {
    if (scope.covers(path)) {
      matches.offer(below_root(path), path);
    } else if (reads_everything && path == wanted) {
      return outside_scope(path);
    }
  }
  return with_matches(std::move(result), matches);
}

}  // namespace

HttpResponse command_response(const CommandResult& result) {
  const int status = status_of(result.verdict);
  if (status != 200) return error_response(status, result.message);
  return json_response(json_object([&](JsonWriter& json) {
    json.field("result", name_of(result.verdict)).field("message", result.message);
    json.key("warnings").array(result.warnings).field_if_set("seq", result.seq);
  }));
}

CommandResult explain_unknown_name(CommandResult result, const CommandRequest& request, const State& state,
                                   bool reads_everything) {
  const Scope scope(*state.config, request.caller);
  if (result.verdict == CommandVerdict::UnknownApp) {
    return explain_unknown_app(std::move(result), trimmed(request.subject), state, scope, reads_everything);
  }
  const std::string& name = is_about_queue(request.kind) ? request.subject : request.destination;
  return explain_unknown_queue(std::move(result), name, state, scope, reads_everything);
}

}  // namespace rota
