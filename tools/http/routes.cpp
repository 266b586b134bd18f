#include "tools/http/routes.h"

#include <algorithm>

#include "engine/objects/text.h"
#include "tools/http/app_routes.h"
#include "tools/http/command_body.h"
#include "tools/http/command_reply.h"
#include "tools/http/config_view.h"
#include "tools/http/estimate_routes.h"
#include "tools/http/health.h"
#include "tools/http/info.h"
#include "tools/http/log_service.h"
#include "tools/http/metrics.h"
#include "tools/http/state_routes.h"
#include "tools/http/whoami.h"

namespace rota {
namespace {

LogService& require(LogService* log) {
  if (log == nullptr) throw HttpError(503, "The log is not open: Rota is starting, stopping or on standby");
  return *log;
}

template <typename Method, typename... Rest>
auto of_log(Method method, Rest... rest) {
  return [=](const Call& call, LogService* log) { std::invoke(method, require(log), call, rest...); };
}

auto answered_by(HttpResponse (*answer)(const Call&, LogService&)) {
  return [answer](const Call& call, LogService* log) { call.reply(answer(call, require(log))); };
}

auto answered_by(void (*answer)(const Call&, LogService&, const ApiOptions&), const ApiOptions& options) {
  return [answer, &options](const Call& call, LogService* log) { answer(call, require(log), options); };
}

Work work_of(ReportKind kind) {
  if (kind == ReportKind::Rows) return Work::Export;
  return kind == ReportKind::Check ? Work::Check : Work::Report;
}

void answer_metrics(const ApiOptions& options, const Call& call, LogService* log) {
  const bool is_live = !call.query().contains("at") && (log == nullptr || log->source().own);
  MetricSet metrics;
  if (is_live) add_daemon_metrics(metrics, options);
  if (log != nullptr || !is_live) require(log).add_metrics(call, metrics);
  call.reply({.content_type = "text/plain; version=0.0.4; charset=utf-8", .body = metrics.take_text()});
}

void answer_health(const ApiOptions& options, const Call& call, LogService* log) {
  std::vector<HealthFact> facts = log != nullptr ? log->check_health(call) : std::vector{log_fact("it is not open")};
  if (!call.query().contains("at")) std::ranges::move(options.health(), std::back_inserter(facts));
  call.reply(json_response(health_json(facts)));
}

void answer_info(const ApiOptions& options, const Call& call, LogService* log) {
  call.reply(json_response(info_json(options, require(log).source(), call.scope())));
}

void answer_whoami(const ApiOptions& options, const Call& call, LogService* /*log*/) {
  call.reply(json_response(whoami_json(options, call)));
}

void answer_dry_run(const Call& call, LogService* /*log*/) {
  call.reply(json_response(config_verdict_json(call.request().body)));
}

void answer_command(const ApiOptions& options, const Deferral& defer, CommandKind kind, const Call& call,
                    LogService* /*log*/) {
  if (options.commands == nullptr) throw HttpError(403, options.why_commands_are_off);
  const CommandRequest request = read_command(call, kind);
  options.commands->take(request, [defer, request, kept = std::make_shared<Call>(call)](const CommandResult& result) {
    if (!is_about_unknown_name(result.verdict)) return kept->reply(command_response(result));
    defer(kept, [request, kept, result](LogService* log) {
      kept->reply(command_response(require(log).source().look([&](const State& state) {
        return explain_unknown_name(result, request, state, kept->rights().reads_everything);
      })));
    });
  });
}

}  // namespace

std::vector<Route> all_routes(const ApiOptions& options, const Deferral& defer) {
  const auto with_options = [&](auto answer) { return std::bind_front(answer, std::cref(options)); };
  std::vector<Route> routes{
      {{"/metrics"}, Work::Monitoring, with_options(answer_metrics)},
      {{"/ws/v1/metrics"}, Work::Monitoring, with_options(answer_metrics)},
      {{"/ws/v1/scheduler/healthcheck"}, Work::Monitoring, with_options(answer_health)},
      {{"/ws/v1/events/batch"}, Work::Events, of_log(&LogService::event_batch)},
      {{"/ws/v1/events/stream"}, Work::Events, of_log(&LogService::event_stream)},
      {{"/ws/v1/validate-conf", "POST", kOpenToMembers}, Work::Report, answer_dry_run, Purpose::DryRun},
      {{"/rota/v1/info", "GET", kOpenToMembers}, Work::View, with_options(answer_info)},
      {{"/rota/v1/whoami", "GET", kOpenToMembers}, Work::View, with_options(answer_whoami), Purpose::Identify},
      {{"/rota/v1/apps", "GET", kOpenToMembers}, Work::View, answered_by(app_list)},
      {{"/rota/v1/apps/:instance", "GET", kOpenToMembers}, Work::View, answered_by(app_by_instance)},
      {{"/rota/v1/apps/:instance/timeline", "GET", kOpenToMembers}, Work::Replay, answered_by(app_timeline)},
      {{"/rota/v1/estimate", "GET", kOpenToMembers}, Work::Estimate, answered_by(answer_estimates, options)},
      {{"/rota/v1/estimate", "POST", kOpenToMembers}, Work::Manifest, answered_by(answer_manifest, options)},
  };
  for (const StateRouteRow& row : state_routes()) {
    routes.push_back(
        {{std::string(row.pattern), "GET", row.is_open_to_members}, Work::View, of_log(&LogService::show, row.answer)});
  }
  for (const ReportType& type : report_types()) {
    if (type.name == "estimate") continue;
    routes.push_back({{"/rota/v1/" + type.route, "GET", type.is_open_to_members},
                      work_of(type.kind),
                      of_log(&LogService::report, std::cref(type))});
  }
  for (const std::string_view name : kNames<CommandKind>) {
    routes.push_back({{"/rota/v1/commands/" + lower_case(name), "POST", kOpenToMembers},
                      Work::Command,
                      std::bind_front(answer_command, std::cref(options), defer, *enum_named<CommandKind>(name)),
                      Purpose::Command});
  }
  return routes;
}

}  // namespace rota
