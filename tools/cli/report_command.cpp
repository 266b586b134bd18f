#include "tools/cli/report_command.h"

#include "engine/objects/text.h"
#include "tools/cli/terminal_output.h"
#include "tools/files/read_file.h"
#include "tools/remote/remote_follow.h"

namespace rota {
namespace {

constexpr std::size_t kMostTokenBytes = 64 * 1024;

std::string token_in(const std::string& path) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::string token = read_file(path, kMostTokenBytes);
  if (token.starts_with(kByteOrderMark)) token.erase(0, kByteOrderMark.size());
  if (trimmed(token).empty()) throw InputError(path + " holds no token");
  return std::string(trimmed(token));
}

RemoteDaemon daemon_of(const Arguments& arguments) {
  RemoteDaemon daemon{.url = arguments.text("server")};
  if (arguments.has("token-file")) daemon.token = token_in(arguments.text("token-file"));
  if (arguments.has("ca-file")) daemon.ca_file = arguments.text("ca-file");
  return daemon;
}

void print_report(const std::string& name, const ReportParameters& parameters, const Arguments& arguments) {
  const bool is_remote = arguments.has("server");
  if (is_remote == arguments.has("data")) throw UsageError("give either --data DIR or --server URL");
  if (!is_remote && (arguments.has("token-file") || arguments.has("ca-file"))) {
    throw UsageError("--token-file and --ca-file go with --server");
  }
  // A wrong parameter is the command line's fault wherever the log is.
  const Report report = prepare_report(name, parameters, wall_clock());
  TerminalOutput output(name, parameters.contains("follow"));
  if (is_remote && parameters.contains("follow")) {
    follow_export(daemon_of(arguments), parameters, output);
  } else if (is_remote) {
    fetch_report(daemon_of(arguments), name, parameters, output);
  } else {
    report.write(LogReader(arguments.text("data")), output);
  }
}

}  // namespace

Command report_command(Command command, std::function<ReportParameters(const Arguments&)> operands) {
  command.takes_operands = static_cast<bool>(operands);
  command.run = [name = command.name, flags = command.flags,
                 operands = std::move(operands)](const Arguments& arguments) {
    ReportParameters parameters = operands ? operands(arguments) : ReportParameters();
    for (const Flag& flag : flags) {
      if (!arguments.has(flag.name)) continue;
      parameters[flag.name] = flag.takes == Flag::Takes::Nothing ? "true" : arguments.text(flag.name);
    }
    try {
      print_report(name, parameters, arguments);
    } catch (const BadParameter& error) {
      throw UsageError(error.what());
    } catch (const OutputEnded&) {
      return 0;
    }
    return 0;
  };
  command.usage = "(--data DIR | --server URL) " + command.usage;
  command.flags.insert(command.flags.begin(), {"data", "DIR", "The data directory, which is only read"});
  command.flags.push_back({"server", "URL", "Ask a running daemon instead, such as http://127.0.0.1:9080"});
  command.flags.push_back({"token-file", "FILE", "A bearer token for --server"});
  command.flags.push_back({"ca-file", "FILE", "The authority that signed the certificate of --server, as PEM"});
  return command;
}

Flag at_flag() {
  return {"at", "POINT", "A sequence number, an RFC 3339 time, or a duration ago; by default the head"};
}

Flag table_or_json_flag() { return {"output", "FORM", "table or json", "table"}; }

Flag limit_flag() { return {"limit", "ROWS", "The most rows in a table, or all", std::string(kDefaultRowLimit)}; }

audit::Rendering chosen_rendering(const Arguments& arguments) {
  return arguments.choice("output", {"table", "json"}) == "json" ? audit::Rendering::Json : audit::Rendering::Table;
}

}  // namespace rota
