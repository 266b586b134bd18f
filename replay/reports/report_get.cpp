#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "replay/audit/estimates_at.h"
#include "replay/reports/report_parts.h"
#include "replay/reports/report_types.h"
#include "replay/reports/view_tables.h"

namespace rota::audit {
namespace {

Listing estimated_app_listing() {
  Listing listing = app_listing();
  listing.columns.columns.emplace_back(kEstimateColumn);
  listing.columns.only_if_used.insert(kEstimateColumn);
  listing.columns.spare.emplace_back(kEstimateColumn);
  return listing;
}

constexpr std::array kListings{std::pair("apps", &estimated_app_listing), std::pair("pods", &pod_listing),
                               std::pair("queues", &queue_listing), std::pair("nodes", &node_listing),
                               std::pair("shares", &share_listing)};
constexpr const char* kGetWhat = "name one of apps, pods, queues, nodes, shares";

struct SortKey {
  std::size_t column = 0;
  bool is_descending = false;
};

struct GetOptions {
  Listing listing;
  Selection selection;
  std::vector<SortKey> order;
  ViewForm form = ViewForm::Table;
  Time now;
};

void read_subject(Parameters& given, GetOptions& options) {
  int subjects = 0;
  for (const auto& [subject, describe] : kListings) {
    const std::optional<std::string> name = given.operand(subject);
    if (!name) continue;
    ++subjects;
    options.listing = describe();
    options.selection.name = trimmed(*name);
  }
  if (subjects != 1) throw BadParameter(kGetWhat);
}

// A name, or a state, asks for that whether or not it has finished.
void read_states(Parameters& given, GetOptions& options) {
  Selection& selection = options.selection;
  const std::vector<std::string_view>& known = options.listing.states;
  bool is_all = given.is_on("all");
  const std::optional<std::string> list = given.text("state");
  for (const std::string_view word : list ? split(*list, ',') : std::vector<std::string_view>()) {
    const auto state = std::ranges::find_if(known, [&](auto each) { return equal_in_any_case(each, trimmed(word)); });
    if (state != known.end()) {
      selection.states.insert(*state);
    } else if (equal_in_any_case(word, "all")) {
      is_all = true;
    } else {
      Parameters::refuse("state", fmt::format("any of {} for {}", fmt::join(known, ", "), options.listing.plural),
                         word);
    }
  }
  selection.has_stand_ins = is_all;
  selection.has_finished = is_all || list || !selection.name.empty();
}

// "waitsOn", "WAITS ON" and "waits-on" are one.
std::string bare_name(std::string_view name) {
  std::string bare = lower_case(name);
  std::erase_if(bare, [](char letter) { return !is_letter(letter); });
  return bare;
}

SortKey sort_key_of(std::string_view word, const Table& table) {
  const std::string wanted = bare_name(word);
  const auto column = is_one_of(wanted, {"name", "id"})
                          ? table.columns.begin()
                          : std::ranges::find_if(table.columns, [&](const std::string& key) {
                              return wanted == bare_name(key) || wanted == bare_name(table.heading_of(key));
                            });
  if (column == table.columns.end()) {
    throw BadParameter(fmt::format("--sort takes any of {}, not '{}'{}", fmt::join(table.columns, ", "),
                                   printable(word), suggestion(wanted, table.columns)));
  }
  return {static_cast<std::size_t>(column - table.columns.begin()), trimmed(word).starts_with('-')};
}

void sort_rows(Table& table, const std::vector<SortKey>& order) {
  std::ranges::stable_sort(table.rows, [&](const std::vector<Cell>& first, const std::vector<Cell>& second) {
    for (const auto& [column, is_descending] : order) {
      if (first[column].is_less_than(second[column])) return !is_descending;
      if (second[column].is_less_than(first[column])) return is_descending;
    }
    return false;
  });
}

// It is no failure, since a dynamic queue goes with its last application.
void remark_on_missing_queue(const Viewpoint& at) {
  if (!at.selection.queue) return;
  const std::string& path = *at.selection.queue;
  if (const Queue* queue = at.state.find_queue(path); queue != nullptr && at.scope().sees(*queue)) return;
  NearMatches matches(path.substr(path.find('.') + 1));
  offer_queue_names(at, matches);
  at.output.remark(fmt::format("there is no queue '{}'{}", printable(path), matches.clause()));
}

void write_listing(const LogReader& log, const std::optional<Point>& at, const GetOptions& options, Output& output) {
  const State state = log.state_at(at);
  const Selection& selection = options.selection;
  Table table = options.listing.columns;
  const Time until = end_of_view(log, at, state, options.now);
  Viewpoint viewpoint{log, state, output, until, selection, std::chrono::seconds(1)};
  std::shared_ptr<const Estimates> estimates;
  if (table.columns.back() == kEstimateColumn) {
    viewpoint.estimated_start = [&](AppId app) {
      if (!estimates) estimates = estimates_at(log, at, options.now, output);
      return estimates->start_of(app);
    };
  }
  options.listing.add_rows(table, viewpoint);
  sort_rows(table, options.order);

  table.only_in_json = options.listing.wide_in_get;
  table.only_if_used.insert({"outcome", "limitSeconds", "foreign"});
  // Whoever names one thing wants to know why it waits, and whoever sorts wants to see by what.
  if (!selection.name.empty()) table.only_in_json.erase("why");
  for (const SortKey& key : options.order) {
    table.only_in_json.erase(table.columns[key.column]);
    std::erase(table.spare, table.columns[key.column]);
  }
  const bool is_empty = table.rows.empty();
  write_table(std::move(table), options.form, output);
  if (is_empty) remark_on_missing_queue(viewpoint);
  if (!is_empty || options.form > ViewForm::Wide) return;
  const bool hides_some = !selection.has_finished && is_one_of(options.listing.plural, {"applications", "pods"});
  output.remark(
      fmt::format("there are no such {}{}", options.listing.plural, hides_some ? "; --all adds finished ones" : ""));
}

Report prepare_get(Parameters& given) {
  GetOptions options{
      .selection = {.queue = queue_in(given), .user = given.text("user"), .name_space = given.text("namespace")},
      .form = static_cast<ViewForm>(given.choice("output")),
      .now = given.now()};
  read_subject(given, options);
  read_states(given, options);
  if (options.selection.name_space && !options.listing.has_namespaces) {
    throw BadParameter(fmt::format("--namespace does not apply to {}", options.listing.plural));
  }
  if (const std::optional<std::string> keys = given.text("sort")) {
    for (const std::string_view word : split(*keys, ','))
      options.order.push_back(sort_key_of(word, options.listing.columns));
  }
  return report_at(content_type_of(options.form), given.point("at"),
                   [options](const LogReader& log, const std::optional<Point>& at, Output& output) {
                     write_listing(log, at, options, output);
                   });
}

}  // namespace

ReportType get_report() {
  std::vector<std::string> subjects;
  subjects.reserve(kListings.size());
  for (const auto& [subject, describe] : kListings) subjects.emplace_back(subject);
  return {.name = "get",
          .is_open_to_members = true,
          .may_lack_history = true,
          .summary = "List applications, pods, queues, nodes, or past shares and budgets",
          .usage = "(apps | pods | queues | nodes | shares) [NAME] [FILTERS] [--watch] [-o wide|json|csv]",
          .details =
              "It lists unfinished work, unless you give --all, --state or a NAME. A NAME is an id, or part of what\n"
              "people call the work: its owner's name, a name label, or a pod's name. An exact id comes first.\n\n"
              "  rota get apps --queue etl --state waiting\n"
              "  rota get apps nightly-orders\n"
              "  rota get pods -n analytics --sort=-age -o wide\n"
              "  rota get queues --watch\n"
              "  rota get shares --state warned,spent",
          .parameters = {{"queue", "PATH", "Only what is in this queue or below it"},
                         {"user", "NAME", "Only this user's work, or the queues or nodes that have some"},
                         {"namespace", "NAME", "Likewise for this namespace"},
                         {"state", "STATES", "Only these, between commas, such as running, waiting, held or failed"},
                         {"all", "", "Finished work too, and a waiting gang's placeholders beside its pods"},
                         {"sort", "COLUMNS", "By these, between commas; a leading minus puts the largest first"},
                         at_parameter(),
                         view_form_parameter()},
          .subjects = std::move(subjects),
          .subject_wanted = kGetWhat,
          .prepare = prepare_get};
}

}  // namespace rota::audit
