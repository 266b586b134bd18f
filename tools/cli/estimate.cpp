// What `rota estimate` adds to its report: the dry run of a file.

#include "replay/reports/report_types.h"
#include "tools/cli/daemon_flags.h"
#include "tools/cli/log_place.h"
#include "tools/cli/report_command.h"
#include "tools/cli/terminal_output.h"
#include "tools/estimate/dry_run_report.h"
#include "tools/files/file_operand.h"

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
  FileOperand file = read_file_operand(files.front(), kLargestProposal);
  return ManifestFile{std::move(file.name), std::move(file.text)};
}

int print_estimate(const Arguments& arguments) {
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

Command estimate_command() { return everyday_command_for(estimate_type(), print_estimate); }

const CommandRegistration kEstimateRegistration(estimate_command);

}  // namespace
}  // namespace rota
