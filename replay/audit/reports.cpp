#include "replay/audit/reports.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "replay/audit/diff.h"
#include "replay/audit/explain.h"
#include "replay/audit/export.h"
#include "replay/audit/info.h"
#include "replay/audit/text.h"
#include "replay/audit/usage_report.h"
#include "replay/audit/verification.h"
#include "replay/audit/view_tables.h"
#include "replay/views/queues.h"

namespace rota::audit {
namespace {

constexpr std::string_view kPlainText = "text/plain; charset=utf-8";
constexpr std::string_view kJson = "application/json";
constexpr std::string_view kJsonLines = "application/x-ndjson";
constexpr std::string_view kCsv = "text/csv; charset=utf-8";

ReportParameter at_parameter() {
  return {"at", "POINT", "A sequence number, an RFC 3339 time, or a duration ago; by default the head"};
}

ReportParameter limit_parameter() { return {"limit", "ROWS", "The most rows in a table, or all", "1000"}; }

// Here and below, choices are in the order of the enum that they are read into.
ReportParameter rendering_parameter() { return choice_parameter("output", "FORM", {"table", "json"}); }

Rendering rendering_in(Parameters& given) { return static_cast<Rendering>(given.choice("output")); }

std::string content_type_of(Rendering rendering) {
  return std::string(rendering == Rendering::Json ? kJson : kPlainText);
}

void check_order(const std::optional<Point>& from, const std::optional<Point>& to) {
  if (from && to && from->index() == to->index() && *from > *to) throw BadParameter("--from is later than --to");
}

// The leading "root." may be left out.
std::optional<std::string> queue_in(Parameters& given) {
  const std::optional<std::string> queue = given.text("queue");
  if (!queue) return std::nullopt;
  const std::string path = lower_case(*queue);
  return is_in_subtree(path, kRootQueue) ? path : std::string(kRootQueue) + '.' + path;
}

using WriteAt = std::function<void(const LogReader&, const std::optional<Point>&, Output&)>;

// If damage keeps it from the point, the report is of the last intact one.
Report report_at(Rendering rendering, const std::optional<Point>& at, WriteAt write) {
  return {content_type_of(rendering), [at, write = std::move(write)](const LogReader& log, Output& output) {
            try {
              write(log, at, output);
            } catch (const DamagedLog& damage) {
              try {
                write(log, damage.first_bad_seq() - 1, output);
              } catch (const InputError&) {
                throw DamagedLog(damage);
              }
              throw;
            }
            // Throws if the log may have gone on past what can be read of it.
            if (!at) log.frames_from(log.info().last_seq + 1).next();
            if (at) warn_if_blind(log, *at, output);
          }};
}

Report prepare_replay(Parameters& given) {
  const ViewOptions options{given.choice("view"), rendering_in(given), given.is_on("from-start"), given.now()};
  return report_at(options.rendering, given.point("at"),
                   [options](const LogReader& log, const std::optional<Point>& at, Output& output) {
                     write_view(log, at, options, output);
                   });
}

ReportType replay_report() {
  return {.name = "replay",
          .summary = "Show a view as it stood at any point of the log",
          .usage = "[--at POINT] [--view VIEW] [--output table|json]",
          .details =
              "A point stands for the end of the frame that holds it, so no view shows half a decision.\n\n"
              "  rota replay --data DIR --view queues --at 2026-01-05T03:00:00Z\n"
              "  rota replay --data DIR --view apps --at 90m --output json",
          .parameters = {at_parameter(),
                         choice_parameter("view", "VIEW", view_names()),
                         rendering_parameter(),
                         {"from-start", "", "Ignore snapshots, and fold every event"}},
          .prepare = prepare_replay};
}

constexpr std::array kExplainers{std::pair("count", &explain_count), std::pair("app", &explain_app),
                                 std::pair("pod", &explain_pod)};
constexpr const char* kExplainWhat = "name one thing to explain: count NAME, app ID or pod NAMESPACE/NAME";

std::vector<std::string> explained_subjects() {
  std::vector<std::string> subjects;
  subjects.reserve(kExplainers.size());
  for (const auto& [subject, explain] : kExplainers) subjects.emplace_back(subject);
  return subjects;
}

Report prepare_explain(Parameters& given) {
  std::vector<std::pair<decltype(&explain_app), std::string>> subjects;
  for (const auto& [subject, explain] : kExplainers) {
    if (const std::optional<std::string> name = given.operand(subject)) subjects.emplace_back(explain, *name);
  }
  if (subjects.size() != 1 || subjects.front().second.empty()) throw BadParameter(kExplainWhat);
  const Rendering rendering = rendering_in(given);
  const std::size_t limit = given.row_limit("limit");
  return report_at(rendering, given.point("at"),
                   [subject = subjects.front(), rendering, limit, now = given.now()](
                       const LogReader& log, const std::optional<Point>& at, Output& output) {
                     output.write(subject.first(log, {subject.second, at, now, limit}, output).render(rendering));
                   });
}

ReportType explain_report() {
  return {.name = "explain",
          .summary = "Show the events behind a number, an application or a pod",
          .usage = "[--at POINT] (count NAME | app ID | pod NAMESPACE/NAME)",
          .details =
              "The counts are applications.running, applications.byState.STATE, containers.running,\n"
              "containers.cumulative, containers.pending and containers.placeholders. If a name was used again,\n"
              "the newest application or pod up to --at is explained.\n\n"
              "  rota explain --data DIR count applications.running\n"
              "  rota explain --data DIR app spark-1\n"
              "  rota explain --data DIR --at 8h pod etl/spark-1-driver",
          .parameters = {at_parameter(), rendering_parameter(), limit_parameter()},
          .subjects = explained_subjects(),
          .subject_wanted = kExplainWhat,
          .prepare = prepare_explain};
}

Report prepare_diff(Parameters& given) {
  const std::optional<Point> from = given.point("from");
  const std::optional<Point> to = given.point("to");
  if (!from) throw BadParameter("--from is required");
  check_order(from, to);
  const Rendering rendering = rendering_in(given);
  const std::size_t limit = given.row_limit("limit");
  return report_at(
      rendering, to,
      [from = *from, rendering, limit](const LogReader& log, const std::optional<Point>& at, Output& output) {
        output.write(compare_points(log, from, at, limit, output).render(rendering));
        warn_if_blind(log, from, output);
      });
}

ReportType diff_report() {
  return {.name = "diff",
          .summary = "Show what changed between two points of the log",
          .usage = "--from POINT [--to POINT]",
          .details =
              "It compares the two states that 'rota replay --at' shows, and also lists what came and went between\n"
              "them. Sequence number 0 is the empty state.\n\n"
              "  rota diff --data DIR --from 2026-01-05T02:00:00Z --to 2026-01-05T03:00:00Z\n"
              "  rota diff --data DIR --from 10m",
          .parameters = {{"from", "POINT", "A sequence number, an RFC 3339 time, or a duration ago"},
                         {"to", "POINT", "The later point; by default the head"},
                         rendering_parameter(),
                         limit_parameter()},
          .prepare = prepare_diff};
}

void read_window(Parameters& given, UsageOptions& options) {
  options.from = given.time("from");
  options.to = given.time("to");
  check_order(options.from, options.to);
  const std::optional<std::string> month = given.text("month");
  if (!month) return;
  if (options.from || options.to) throw BadParameter("--month cannot go with --from or --to");
  options.from = parse_time(*month + "-01T00:00:00Z");
  if (!options.from) Parameters::refuse("month", "a year and a month, such as 2026-01", *month);
  options.to = next_period(std::array{GroupKey{GroupKey::Kind::Month}}, *options.from);
}

Report prepare_usage(Parameters& given) {
  UsageOptions options{.by = parse_group_keys(given.text("by").value_or("")),
                       .queue = queue_in(given),
                       .user = given.text("user"),
                       .rolls_up = given.is_on("roll-up")};
  read_window(given, options);
  if (options.rolls_up && std::ranges::count(options.by, GroupKey()) == 0) {
    throw BadParameter("--roll-up needs queue among the keys of --by");
  }
  if (const std::optional<NamedFile> file = given.file("prices")) {
    options.prices.emplace(file->read(PriceList::kMostBytes), file->name);
  }
  const auto format = static_cast<UsageFormat>(given.choice("output"));
  return {std::string(names(kPlainText, kJson, kCsv).at(index_of(format))),
          [options, format, now = given.now()](const LogReader& log, Output& output) {
            UsageOptions window = options;
            const bool is_live = log.has_writer();
            const Time last = log.info().last_time.value_or(now);
            if (is_live) window.running_until = now;
            // Nothing is billed ahead of the clock, unless the log itself is ahead, as a simulation's may be.
            if (window.to && (is_live || last <= now)) window.to = std::min(*window.to, std::max(now, last));
            write_usage(log, window, format, output);
          }};
}

ReportType usage_report() {
  return {
      .name = "usage",
      .summary = "Show resource-hours, costs and waits in a window, for chargeback",
      .usage = "[--month MONTH | [--from TIME] [--to TIME]] [--by KEYS] [--prices FILE]",
      .details =
          "A pod is billed for its request while it holds a node, running pods too. Preempted work and\n"
          "placeholders are shown apart. The keys are queue, user, app, namespace, label:KEY, instance-type,\n"
          "node-label:KEY, day and month. Days and months are those of UTC.\n\n"
          "  rota usage --data DIR --month 2026-01 --by queue,instance-type --prices prices.yaml --output csv\n"
          "  rota usage --data DIR --from 7d --by label:cost-center",
      .parameters = {{"from", "TIME", "The window's start: an RFC 3339 time or a duration ago; by default the log's"},
                     {"to", "TIME", "Its end, exclusive; by default now if a daemon has the log, else its last event"},
                     {"month", "MONTH", "That month as the window, such as 2026-01"},
                     {"by", "KEYS", "What a row stands for; several keys between commas", "queue"},
                     {"queue", "PATH", "Only this queue and those below it"},
                     {"user", "NAME", "Only this user's pods"},
                     {"roll-up", "", "Add a row for each parent queue, with the sum of all below it"},
                     {.name = "prices",
                      .value_name = "FILE",
                      .help = "Add costs by this price list, and a row for idle capacity",
                      .is_sent = true},
                     choice_parameter("output", "FORM", {"table", "json", "csv"})},
      .prepare = prepare_usage};
}

Report prepare_export(Parameters& given) {
  const ExportOptions options{.what = static_cast<ExportSubject>(given.choice("what")),
                              .format = static_cast<RowFormat>(given.choice("format")),
                              .from = given.point("from"),
                              .to = given.point("to"),
                              .app = given.text("app"),
                              .queue = queue_in(given),
                              .user = given.text("user"),
                              .follow = given.is_on("follow"),
                              .hashes = given.is_on("hashes")};
  check_order(options.from, options.to);
  if (options.what == ExportSubject::Config && (options.app || options.user)) {
    throw BadParameter("--app and --user do not apply to --what config");
  }
  return {std::string(options.format == RowFormat::Csv ? kCsv : kJsonLines),
          [options](const LogReader& log, Output& output) { write_export(log, options, output); }};
}

ReportType export_report() {
  return {
      .name = "export",
      .kind = ReportKind::Rows,
      .summary = "Write the audit trail as JSON Lines or CSV",
      .usage = "[--what ROWS] [--format jsonl|csv] [FILTERS]",
      .details =
          "Rows are in log order, and no two have one seq. To resume with no gap or repeat, use --cursor,\n"
          "or give --from the last seq that you have, plus 1. --follow waits for a daemon that is away.\n\n"
          "  rota export --data DIR --app spark-1\n"
          "  rota export --data DIR --what summaries --format csv --queue root.etl --from 30d\n"
          "  rota export --server URL --follow --cursor trail.cursor >> trail.jsonl",
      .parameters = {choice_parameter("what", "ROWS", {"transitions", "events", "summaries", "config", "holders"}),
                     choice_parameter("format", "FORM", {"jsonl", "csv"}),
                     {"from", "POINT", "Inclusive: a sequence number, an RFC 3339 time, or a duration ago"},
                     {"to", "POINT", "Exclusive"},
                     {"app", "ID", "Only this application and its pods"},
                     {"queue", "PATH", "Only this queue and those below it"},
                     {"user", "NAME", "Only this user's applications"},
                     {"hashes", "", "End each row with a head that 'rota verify --head' accepts, and that covers it"},
                     {"follow", "", "Keep writing rows as the daemon logs them"}},
      .prepare = prepare_export};
}

Report prepare_info(Parameters& given) {
  const Rendering rendering = rendering_in(given);
  return {content_type_of(rendering),
          [rendering](const LogReader& log, Output& output) { write_info(log, rendering, output); }};
}

ReportType info_report() {
  return {.name = "info",
          .route = "log",  // The route /info is about the daemon, and has other fields.
          .summary = "Show the log's id, format version, cluster, range, head hash and size",
          .usage = "[--output table|json]",
          .details = "It reads only the end of the log. 'rota verify' checks all of it.",
          .parameters = {rendering_parameter()},
          .prepare = prepare_info};
}

std::optional<NotedHead> noted_head_in(Parameters& given) {
  const std::optional<std::string> text = given.text("head");
  try {
    return text ? std::optional(parse_head(*text)) : std::nullopt;
  } catch (const InputError& error) {
    throw BadParameter(fmt::format("--head: {}", printable(error.what())));
  }
}

Report prepare_verify(Parameters& given) {
  const VerificationOptions options{rendering_in(given), given.is_on("every-frame"), noted_head_in(given),
                                    given.file("against")};
  return {content_type_of(options.rendering),
          [options](const LogReader& log, Output& output) { write_verification(log, options, output); }};
}

ReportType verify_report() {
  return {.name = "verify",
          .kind = ReportKind::Check,
          .summary = "Check the log's hash chain, its snapshots and every invariant",
          .usage = "[--head SEQ:HASH] [--against FILE]",
          .details =
              "It prints the chain's head. Keep that somewhere else, and --head later proves that the history\n"
              "up to it was not rewritten. Exit status 1 names the first bad sequence number.\n\n"
              "  kubectl get pods -A -o json > pods.json\n"
              "  rota verify --data DIR --against pods.json",
          .parameters = {{"head", "SEQ:HASH", "A head that was noted earlier, through which the chain must pass"},
                         {"against", "FILE",
                          "With --data: list each pod on which this dump and the log's present state disagree"},
                         {"every-frame", "", "Check the invariants after every frame, even where that is slow"},
                         rendering_parameter()},
          .prepare = prepare_verify};
}

}  // namespace
}  // namespace rota::audit

namespace rota {

const std::vector<ReportType>& report_types() {
  using namespace audit;
  static const std::vector kTypes{replay_report(), explain_report(), diff_report(),  usage_report(),
                                  export_report(), info_report(),    verify_report()};
  return kTypes;
}

Report prepare_report(std::string_view name, const ReportParameters& parameters, Time now, FileReader files) {
  const auto type = std::ranges::find(report_types(), name, &ReportType::name);
  if (type == report_types().end()) throw BadParameter(fmt::format("there is no report '{}'", audit::printable(name)));
  audit::Parameters given(type->parameters, parameters, now, files);
  Report report = type->prepare(given);
  given.refuse_the_rest();
  return report;
}

}  // namespace rota
