#include <algorithm>
#include <array>

#include "replay/reports/report_parts.h"
#include "replay/reports/report_types.h"
#include "replay/usage/usage_report.h"

namespace rota::audit {
namespace {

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

}  // namespace

ReportType usage_report() {
  return {
      .name = "usage",
      .is_open_to_members = true,
      .summary = "Show resource-hours, costs and waits in a window, for chargeback",
      .usage = "[--month MONTH | [--from TIME] [--to TIME]] [--by KEYS] [--prices FILE]",
      .details =
          "A pod is billed for its request while it holds a node, running pods too. Preempted work and\n"
          "placeholders are shown apart. The keys are queue, user, app, namespace, label:KEY, instance-type,\n"
          "node-label:KEY, model (of a GPU), day and month. Days and months are those of UTC.\n\n"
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

}  // namespace rota::audit
