#include "tools/cli/report_command.h"

#include <algorithm>

#include "replay/report_io/text.h"
#include "tools/cli/daemon_flags.h"
#include "tools/cli/log_place.h"
#include "tools/cli/resumed_export.h"
#include "tools/cli/terminal_output.h"
#include "tools/files/read_file.h"

namespace rota {
namespace {

// Escaped, that still fits into the head of a request.
constexpr std::size_t kMostSentBytes = 10 * 1024;

TerminalOutput::EndsWith end_of(const ReportType& type, const Arguments& arguments) {
  using enum TerminalOutput::EndsWith;
  if (type.kind == ReportKind::Check) return Verdict;
  return arguments.has("follow") || arguments.has("cursor") ? ReaderOrSignal : Reader;
}

void put_in_texts_of_files(const ReportType& type, ReportParameters& parameters) {
  for (const ReportParameter& each : type.parameters) {
    if (!each.is_sent || !parameters.contains(each.name)) continue;
    parameters[text_of(each.name)] = read_file(parameters.extract(each.name).mapped(), kMostSentBytes);
  }
}

int print_report(const ReportType& type, ReportParameters parameters, const Arguments& arguments) {
  const bool is_remote = !arguments.has("data");
  check_daemon_flags(arguments);
  if (is_remote) put_in_texts_of_files(type, parameters);
  // A wrong parameter is the command line's fault wherever the log is.
  const Report report = prepare_report(type.name, parameters, wall_clock(), is_remote ? nullptr : read_file);
  TerminalOutput output(type.name, end_of(type, arguments));
  output.expect(report.content_type);
  try {
    if (arguments.has("cursor") || (is_remote && arguments.has("follow"))) {
      print_resumable_export(parameters, arguments, output);
    } else if (is_remote) {
      fetch_report(daemon_of(arguments), type.route, parameters, output);
    } else {
      report.write(reader_in(arguments, "data"), output);
    }
  } catch (const FaultsFound& found) {
    for (const std::string& fault : found.faults()) output.remark(fault);
    return 1;
  }
  return 0;
}

void add_subject(const Arguments& arguments, const ReportType& type, ReportParameters& parameters) {
  if (type.subjects.empty()) return;
  const std::vector<std::string>& words = arguments.operands();
  const bool is_known = !words.empty() && std::ranges::count(type.subjects, words[0]) > 0;
  if (words.size() != 2) throw UsageError(type.subject_wanted);
  if (!is_known) throw UsageError(type.subject_wanted + audit::suggestion(words[0], type.subjects));
  parameters[words[0]] = words[1];
}

// Rows have --format, for which --output is the name that every command knows.
void add_row_format(const Arguments& arguments, ReportParameters& parameters) {
  if (!arguments.has("output")) return;
  const std::string format = arguments.choice("output", {"jsonl", "json", "csv"}) == "csv" ? "csv" : "jsonl";
  if (parameters.emplace("format", format).first->second != format) throw UsageError("--output and --format disagree");
}

bool has_row_format(const ReportType& type) {
  return std::ranges::count(type.parameters, "format", &ReportParameter::name) > 0;
}

// Runs `print`, and gives what it throws its exit status.
int run_report(const std::function<int()>& print) {
  try {
    return print();
  } catch (const BadParameter& error) {
    throw UsageError(error.what());
  } catch (const OutputEnded&) {
    return 0;
  }
}

}  // namespace

ReportParameters parameters_in(const Arguments& arguments, const ReportType& type) {
  ReportParameters parameters;
  for (const ReportParameter& each : type.parameters) {
    if (arguments.has(each.name)) parameters[each.name] = each.value_name.empty() ? "true" : arguments.text(each.name);
  }
  if (has_row_format(type)) add_row_format(arguments, parameters);
  return parameters;
}

Command command_for(const ReportType& type) {
  Command command{.name = type.name,
                  .summary = type.summary,
                  .usage = "[--data DIR|URL | --server URL] " + type.usage,
                  .details = type.details + "\n\nWithout --data or --server it asks " + kDefaultServer +
                             ", and 'kubectl rota' asks the cluster's.",
                  .flags = {{"data", kDirectoryOrUrl, "The data directory or its replica, which is only read"}},
                  .takes_operands = !type.subjects.empty(),
                  .subjects = type.subjects};
  command.run = [&type](const Arguments& arguments) {
    ReportParameters parameters = parameters_in(arguments, type);
    add_subject(arguments, type, parameters);
    return run_report([&] { return print_report(type, parameters, arguments); });
  };
  for (const ReportParameter& each : type.parameters) {
    const Flag::Takes takes = each.value_name.empty() ? Flag::Takes::Nothing : Flag::Takes::Value;
    command.flags.push_back({each.name, each.value_name, each.help, each.default_value, takes, each.choices});
  }
  if (has_row_format(type)) {
    command.flags.push_back({.name = "output",
                             .value_name = "FORM",
                             .help = "The same as --format, where json means jsonl",
                             .choices = {"jsonl", "json", "csv"},
                             .has_no_variable = true});
  }
  if (type.kind == ReportKind::Rows) {
    command.flags.push_back(
        {"cursor", "FILE",
         "Note here how far the rows have got, and carry on from there, not from --from, the next time"});
  }
  std::ranges::move(daemon_flags(), std::back_inserter(command.flags));
  return command;
}

Command everyday_command_for(const ReportType& type, int (*print)(const Arguments&)) {
  Command command = command_for(type);
  command.usage = type.usage;
  command.takes_operands = true;
  // ROTA_NAMESPACE says where the daemon is installed, and must not hide the work of other namespaces.
  std::ranges::find(command.flags, "namespace", &Flag::name)->has_no_variable = true;
  command.run = [print](const Arguments& arguments) { return run_report([&] { return print(arguments); }); };
  return command;
}

}  // namespace rota
