#include <fmt/format.h>

#include <algorithm>

#include "engine/objects/text.h"
#include "replay/activity/activity_report.h"
#include "replay/reports/report_parts.h"
#include "replay/reports/report_types.h"
#include "replay/reports/window_request.h"

namespace rota::audit {
namespace {

constexpr std::size_t kFurthestOffset = 1'000'000'000;

std::bitset<kActivityKinds.size()> kinds_in(Parameters& given) {
  const std::string text = given.text("kind").value_or("");
  std::bitset<kActivityKinds.size()> kinds;
  if (text.empty() || text == "all") return kinds.set();
  for (const std::string_view word : split(text, ',')) {
    const auto* const kind = std::ranges::find(kActivityKinds, lower_case(trimmed(word)));
    if (kind == kActivityKinds.end()) {
      Parameters::refuse("kind", fmt::format("any of {}", fmt::join(kActivityKinds, ", ")), word);
    }
    kinds.set(static_cast<std::size_t>(kind - kActivityKinds.begin()));
  }
  return kinds;
}

NamePattern words_in(Parameters& given, std::string_view name) {
  const std::string words = given.text(name).value_or("");
  try {
    return NamePattern(words);
  } catch (const InputError& error) {
    throw BadParameter(fmt::format("--{}: {}", name, error.what()));
  }
}

Report prepare_activity(Parameters& given) {
  const ActivityOptions options{
      .filter = {queue_in(given), given.text("user"), words_in(given, "app"), words_in(given, "search")},
      .kinds = kinds_in(given),
      .offset = count_in(given, "offset", 0, kFurthestOffset).value(),
      .limit = given.row_limit("limit"),
      .steps = count_in(given, "steps", 1, Steps::kMost),
      .around = given.point("around"),
      .rendering = rendering_in(given)};
  const WindowRequest span(given);
  return report_at(options.rendering, given.point("at"),
                   [options, span](const LogReader& log, const std::optional<Point>& at, Output& output) {
                     write_activity(log, span.in(log, at), options, output);
                   });
}

}  // namespace

ReportType activity_report() {
  return {.name = "activity",
          .is_open_to_members = true,
          .may_lack_history = true,  // It says where it starts.
          .summary = "List preemptions, failures, timeouts, changes, commands, outages and spent budgets",
          .usage = "[--kind KINDS] [--from TIME] [--to TIME] [FILTERS]",
          .details =
              "The newest come first. The victims of one application are one entry, as are the pods of one that\n"
              "end alike, if they go within a minute.\n\n"
              "  rota activity --data DIR --from 12h\n"
              "  rota activity --data DIR --kind preemption,timeout --queue root.etl",
          .parameters = {{"kind", "KINDS", fmt::format("Any of {}, between commas", fmt::join(kActivityKinds, ", ")),
                          "all"},
                         WindowRequest::from_parameter(),
                         WindowRequest::to_parameter(),
                         {"queue", "PATH", "Only what concerns this queue or those below it"},
                         {"user", "NAME", "Only this user's applications, commands and changes"},
                         {"app", "NAME", "Only the applications that have this id, or are known by it"},
                         {"search", "WORDS", "Only what has these in a name or a reason"},
                         {"offset", "ROWS", "Pass over this many of the newest", "0"},
                         {"limit", "ROWS", "The most entries, or all", "100"},
                         {"steps", "N", "Also count the entries in each of this many parts of the span"},
                         {"around", "POINT", "Also show the entries before and after it, and any outage it lies in"},
                         at_parameter(),
                         rendering_parameter()},
          .prepare = prepare_activity};
}

}  // namespace rota::audit
