// What `rota estimate` adds to its report: the default daemon, and the dry run of a file.

#include <algorithm>

#include "replay/audit/report_types.h"
#include "tools/cli/daemon_flags.h"
#include "tools/cli/log_place.h"
#include "tools/cli/report_command.h"
#include "tools/cli/terminal_output.h"
#include "tools/estimate/dry_run_report.h"
#include "tools/files/read_file.h"

namespace rota {
namespace {

const ReportType& estimate_type() {
  static const ReportType kType = audit::estimate_report();
  return kType;
}

std::optional<ManifestFile> manifest_in(const Arguments& arguments) {
  const std::vector<std::string>& files = arguments.operands();
  if (files.size() > 1) throw UsageError("give one file at most; it may have several documents");
  if (files.empty()) return std::nullopt;
  const std::string path = files.front() == "-" ? "/dev/stdin" : files.front();
  return ManifestFile{path, read_file(path, kLargestProposal)};
}

int print_estimate(const Arguments& arguments) {
  if (arguments.has("data") && arguments.has("server")) throw UsageError("give either --data DIR or --server URL");
  check_daemon_flags(arguments);
  ReportParameters parameters = parameters_in(arguments, estimate_type());
  parameters["output"] = arguments.text("output");  // The route's own default is JSON.
  const std::optional<ManifestFile> file = manifest_in(arguments);
  // A wrong parameter or manifest is found here, wherever the log is.
  const Report report =
      file ? prepare_dry_run(*file, parameters, wall_clock()) : prepare_report("estimate", parameters, wall_clock());
  TerminalOutput output("estimate", TerminalOutput::EndsWith::Reader);
  output.expect(report.content_type);
  if (arguments.has("data")) {
    report.write(reader_in(arguments, "data"), output);
  } else {
    if (file) parameters["file"] = file->name;
    fetch_report(daemon_of(arguments), estimate_type().route, parameters, output, file ? file->text : "");
  }
  return 0;
}

Command estimate_command() {
  Command command = command_for(estimate_type());
  command.usage = estimate_type().usage;
  command.details += std::string("\n\nWithout --data or --server it asks ") + kDefaultServer +
                     ", and 'kubectl rota' asks the cluster's.";
  command.takes_operands = true;
  // ROTA_NAMESPACE says where the daemon is installed.
  std::ranges::find(command.flags, "namespace", &Flag::name)->has_no_variable = true;
  command.run = [](const Arguments& arguments) { return run_report([&] { return print_estimate(arguments); }); };
  return command;
}

const CommandRegistration kEstimateRegistration(estimate_command);

}  // namespace
}  // namespace rota
