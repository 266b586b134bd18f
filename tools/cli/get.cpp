// What `rota get` adds to its report: the words for what to list, and where the listing comes from.

#include <algorithm>
#include <array>

#include "engine/objects/text.h"
#include "replay/reports/report_types.h"
#include "tools/cli/daemon_flags.h"
#include "tools/cli/log_place.h"
#include "tools/cli/report_command.h"
#include "tools/cli/terminal_output.h"
#include "tools/cli/watch.h"

namespace rota {
namespace {

const ReportType& get_type() {
  static const ReportType kType = audit::get_report();
  return kType;
}

// As kubectl takes them: in any case, singular, or short.
std::string listed_kind(const Arguments& arguments) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kOtherNames{{{"application", "apps"},
                                                                                      {"applications", "apps"},
                                                                                      {"po", "pods"},
                                                                                      {"no", "nodes"},
                                                                                      {"budget", "shares"},
                                                                                      {"budgets", "shares"}}};
  const std::string typed = arguments.operands().empty() ? "" : lower_case(arguments.operands().front());
  for (const auto& [other, kind] : kOtherNames) {
    if (typed == other) return std::string(kind);
  }
  for (const std::string& kind : get_type().subjects) {
    if (typed == kind || typed + 's' == kind) return kind;
  }
  return subject_in(arguments, get_type().subjects);
}

int print_listing(const Arguments& arguments) {
  const std::vector<std::string>& words = arguments.operands();
  ReportParameters parameters = parameters_in(arguments, get_type());
  parameters[listed_kind(arguments)] = words.size() > 1 ? words[1] : "";
  if (arguments.has("all-namespaces")) parameters.erase("namespace");
  if (words.size() > 2) throw UsageError("give one name at most");
  check_daemon_flags(arguments);
  const Report report = prepare_report("get", parameters, wall_clock());
  using enum TerminalOutput::EndsWith;
  TerminalOutput output("get", arguments.has("watch") ? ReaderOrSignal : Reader);
  output.expect(report.content_type);
  if (arguments.has("watch")) {
    watch_listing(parameters, arguments, output);
  } else if (arguments.has("data")) {
    report.write(reader_in(arguments, "data"), output);
  } else {
    fetch_report(daemon_of(arguments), "get", parameters, output);
  }
  return 0;
}

Command get_command() {
  Command command = everyday_command_for(get_type(), print_listing);
  command.flags.insert(std::ranges::find(command.flags, "server", &Flag::name),
                       {"watch", "", "List again whenever something changes, until Ctrl-C", "", Flag::Takes::Nothing});
  command.flags.insert(std::ranges::find(command.flags, "state", &Flag::name),
                       {"all-namespaces", "", "As is the default; it overrides --namespace", "", Flag::Takes::Nothing});
  return command;
}

const CommandRegistration kGetRegistration(get_command);

}  // namespace
}  // namespace rota
