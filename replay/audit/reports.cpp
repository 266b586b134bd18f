#include "replay/audit/reports.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "replay/audit/diff.h"
#include "replay/audit/explain.h"
#include "replay/audit/export.h"
#include "replay/audit/text.h"
#include "replay/audit/usage_report.h"
#include "replay/audit/view_tables.h"

namespace rota::audit {
namespace {

constexpr std::string_view kPlainText = "text/plain; charset=utf-8";
constexpr std::string_view kJson = "application/json";
constexpr std::string_view kJsonLines = "application/x-ndjson";
constexpr std::string_view kCsv = "text/csv; charset=utf-8";

// Hands each parameter out once, so that those left over are unknown. Every method throws BadParameter.
class Parameters {
 public:
  Parameters(ReportParameters given, Time now) : given_(std::move(given)), now_(now) {}

  Time now() const { return now_; }

  std::optional<std::string> text(std::string_view name) {
    auto entry = given_.extract(std::string(name));
    return entry ? std::optional(std::move(entry.mapped())) : std::nullopt;
  }

  // `allowed` is in the enum's order, and its first is the default.
  template <typename Enum>
  Enum choice(std::string_view name, std::initializer_list<std::string_view> allowed) {
    const std::optional<std::string> value = text(name);
    const auto found = value ? std::ranges::find(allowed, *value) : allowed.begin();
    if (found != allowed.end()) return static_cast<Enum>(found - allowed.begin());
    std::string list;
    for (const std::string_view each : allowed) list += fmt::format("{}{}", list.empty() ? "" : ", ", each);
    refuse(name, "one of " + list, *value);
  }

  bool is_on(std::string_view name) {
    const std::string value = text(name).value_or("false");
    if (!value.empty() && value != "true" && value != "false") refuse(name, "true or false", value);
    return value != "false";
  }

  std::optional<Point> point(std::string_view name) {
    const std::optional<std::string> value = text(name);
    try {
      return value ? std::optional(parse_point(*value, now_)) : std::nullopt;
    } catch (const InputError& error) {
      throw BadParameter(fmt::format("--{}: {}", name, printable(error.what())));
    }
  }

  std::optional<Time> time(std::string_view name) {
    const std::optional<Point> value = point(name);
    if (!value) return std::nullopt;
    if (const Seq* seq = std::get_if<Seq>(&*value)) refuse(name, "a time or a duration ago", std::to_string(*seq));
    return std::get<Time>(*value);
  }

  std::size_t limit() {
    const std::string value = text("limit").value_or(std::string(kDefaultRowLimit));
    if (value == "all") return std::numeric_limits<std::size_t>::max();
    const std::size_t rows = parse_integer<std::size_t>(value).value_or(0);
    if (rows == 0) refuse("limit", "a number above 0, or all", value);
    return rows;
  }

  Rendering rendering() { return choice<Rendering>("output", {"table", "json"}); }

  void refuse_the_rest() const {
    if (!given_.empty())
      throw BadParameter(fmt::format("there is no parameter '{}'", printable(given_.begin()->first)));
  }

  [[noreturn]] static void refuse(std::string_view name, std::string_view wanted, std::string_view value) {
    throw BadParameter(fmt::format("--{} takes {}, not '{}'", name, wanted, printable(value)));
  }

 private:
  ReportParameters given_;
  Time now_;
};

void check_order(const std::optional<Point>& from, const std::optional<Point>& to) {
  if (from && to && from->index() == to->index() && *from > *to) throw BadParameter("--from is later than --to");
}

using WriteAt = std::function<void(const LogReader&, const std::optional<Point>&, Output&)>;

// If damage keeps it from the point, the report is of the last intact one.
Report report_at(Rendering rendering, const std::optional<Point>& at, WriteAt write) {
  return {std::string(rendering == Rendering::Json ? kJson : kPlainText),
          [at, write = std::move(write)](const LogReader& log, Output& output) {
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
          }};
}

Report prepare_replay(Parameters& given) {
  const ViewOptions options{given.choice<View>("view", {"counts", "queues", "apps", "pods", "nodes", "history"}),
                            given.rendering(), given.is_on("from-start")};
  return report_at(options.rendering, given.point("at"),
                   [options](const LogReader& log, const std::optional<Point>& at, Output& output) {
                     write_view(log, at, options, output);
                   });
}

Report prepare_explain(Parameters& given) {
  std::vector<std::pair<decltype(&explain_app), std::string>> subjects;
  for (const auto& [kind, explain] :
       {std::pair("count", &explain_count), std::pair("app", &explain_app), std::pair("pod", &explain_pod)}) {
    if (const std::optional<std::string> name = given.text(kind)) subjects.emplace_back(explain, *name);
  }
  if (subjects.size() != 1 || subjects.front().second.empty()) {
    throw BadParameter("name one thing to explain: count NAME, app ID or pod NAMESPACE/NAME");
  }
  const Rendering rendering = given.rendering();
  const std::size_t limit = given.limit();
  return report_at(rendering, given.point("at"),
                   [subject = subjects.front(), rendering, limit](const LogReader& log, const std::optional<Point>& at,
                                                                  Output& output) {
                     output.write(subject.first(log, subject.second, at, limit, output).render(rendering));
                   });
}

Report prepare_diff(Parameters& given) {
  const std::optional<Point> from = given.point("from");
  const std::optional<Point> to = given.point("to");
  if (!from) throw BadParameter("--from is required");
  check_order(from, to);
  const Rendering rendering = given.rendering();
  const std::size_t limit = given.limit();
  return report_at(
      rendering, to,
      [from = *from, rendering, limit](const LogReader& log, const std::optional<Point>& at, Output& output) {
        output.write(compare_points(log, from, at, limit, output).render(rendering));
      });
}

Report prepare_usage(Parameters& given) {
  UsageOptions options{given.time("from"), given.time("to")};
  check_order(options.from, options.to);
  const std::string by = given.text("by").value_or("queue");
  const std::size_t colon = by.find(':');
  const auto known = std::ranges::find(kGroupingNames, by.substr(0, colon));
  options.by = static_cast<Grouping>(known - kGroupingNames.begin());
  if (colon != std::string::npos) options.label = by.substr(colon + 1);
  if (known == kGroupingNames.end() ||
      (options.by == Grouping::Label ? options.label.empty() : colon != std::string::npos)) {
    Parameters::refuse("by", "one of queue, user, app, namespace, label:KEY", by);
  }
  const auto format = given.choice<UsageFormat>("output", {"table", "json", "csv"});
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

Report prepare_export(Parameters& given) {
  const ExportOptions options{
      .what = given.choice<ExportSubject>("what", {"transitions", "events", "summaries", "config"}),
      .format = given.choice<RowFormat>("format", {"jsonl", "csv"}),
      .from = given.point("from"),
      .to = given.point("to"),
      .app = given.text("app"),
      .queue = given.text("queue"),
      .user = given.text("user"),
      .follow = given.is_on("follow")};
  check_order(options.from, options.to);
  if (options.what == ExportSubject::Config && (options.app || options.queue || options.user)) {
    throw BadParameter("--app, --queue and --user do not apply to --what config");
  }
  return {std::string(options.format == RowFormat::Csv ? kCsv : kJsonLines),
          [options](const LogReader& log, Output& output) { write_export(log, options, output); }};
}

}  // namespace
}  // namespace rota::audit

namespace rota {

Report prepare_report(std::string_view name, const ReportParameters& parameters, Time now) {
  using namespace audit;
  for (const auto& [known, prepare] :
       {std::pair("replay", &prepare_replay), std::pair("explain", &prepare_explain), std::pair("diff", &prepare_diff),
        std::pair("usage", &prepare_usage), std::pair("export", &prepare_export)}) {
    if (name != known) continue;
    Parameters given(parameters, now);
    Report report = prepare(given);
    given.refuse_the_rest();
    return report;
  }
  throw BadParameter(fmt::format("there is no report '{}'", printable(name)));
}

}  // namespace rota
