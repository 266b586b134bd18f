#include "tools/cli/report_command.h"

#include <algorithm>

#include "engine/objects/text.h"
#include "tools/cli/cursor_file.h"
#include "tools/cli/cut_row.h"
#include "tools/cli/log_place.h"
#include "tools/cli/terminal_output.h"
#include "tools/files/read_file.h"
#include "tools/remote/remote_follow.h"

namespace rota {
namespace {

constexpr std::size_t kMostTokenBytes = 64 * 1024;
// Escaped, that still fits into the head of a request.
constexpr std::size_t kMostSentBytes = 10 * 1024;

std::string token_in(const std::string& path) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::string token = read_file(path, kMostTokenBytes);
  if (token.starts_with(kByteOrderMark)) token.erase(0, kByteOrderMark.size());
  if (trimmed(token).empty()) throw InputError(path + " holds no token");
  return std::string(trimmed(token));
}

// A file is read for each request, since a pod's token is renewed in place. A pipe can be read only once.
std::function<std::string()> token_source(const std::string& path) {
  if (std::filesystem::is_regular_file(path)) return [path] { return token_in(path); };
  return [token = token_in(path)] { return token; };
}

RemoteDaemon daemon_of(const Arguments& arguments) {
  RemoteDaemon daemon{.url = arguments.text("server")};
  if (arguments.has("token-file")) daemon.token = token_source(arguments.text("token-file"));
  if (arguments.has("ca-file")) daemon.ca_file = arguments.text("ca-file");
  return daemon;
}

void resume_export(const Arguments& arguments, ResumableExport& rows) {
  if (arguments.has("server")) {
    return arguments.has("follow") ? follow_export(daemon_of(arguments), rows)
                                   : catch_up_export(daemon_of(arguments), rows);
  }
  LogReader log = reader_in(arguments, "data");
  const std::string data = log.view().name();
  if (log.info().id.empty()) throw StorageError(data + " holds no log yet");
  // Rows from the leader may be ahead of its replica, which will reach or pass them.
  const auto is_behind = [&] {
    const std::optional<ExportCursor>& cursor = rows.cursor();
    return log.view().bucket && cursor && cursor->log_id == log.info().id && cursor->seq > log.info().last_seq;
  };
  for (; is_behind(); log.refresh()) {
    if (!arguments.has("follow") || !rows.await_more()) return;
  }
  prepare_report("export", rows.resume(data, log.info().id, log.info().last_seq), wall_clock()).write(log, rows);
}

void end_cut_row(const Arguments& arguments, Output& output) {
  const std::string end = end_of_cut_row("/dev/stdout", arguments.text("format") == "csv");
  if (end.empty()) return;
  output.remark("the output's last line was cut short; its row is written again on a new line");
  output.write(end);
}

void print_resumable_export(const ReportParameters& parameters, const Arguments& arguments, Output& output) {
  if (parameters.contains("to")) {
    throw UsageError(arguments.has("cursor") ? "--to cannot go with --cursor"
                                             : "--to cannot go with both --follow and --server");
  }
  std::optional<ExportCursor> cursor;
  ResumableExport::Keeper keeper;
  if (arguments.has("cursor")) {
    const CursorFile file(arguments.text("cursor"));
    cursor = file.read();
    end_cut_row(arguments, output);
    keeper = [file](const ExportCursor& reached) {
      TerminalOutput::sync();
      file.write(reached);
    };
  }
  ResumableExport rows(parameters, output, std::move(cursor), std::move(keeper));
  try {
    resume_export(arguments, rows);
  } catch (const std::exception&) {
    rows.keep_cursor();
    if (arguments.has("follow") || !TerminalOutput::was_signalled()) throw;
    throw InputError("a signal has stopped the export before its end; the same command carries on from the cursor");
  }
}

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
  const bool is_remote = arguments.has("server");
  if (is_remote == arguments.has("data")) throw UsageError("give either --data DIR or --server URL");
  if (!is_remote && (arguments.has("token-file") || arguments.has("ca-file"))) {
    throw UsageError("--token-file and --ca-file go with --server");
  }
  if (is_remote) put_in_texts_of_files(type, parameters);
  // A wrong parameter is the command line's fault wherever the log is.
  const Report report = prepare_report(type.name, parameters, wall_clock(), is_remote ? nullptr : read_file);
  TerminalOutput output(type.name, end_of(type, arguments));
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

ReportParameters parameters_in(const Arguments& arguments, const ReportType& type) {
  ReportParameters parameters;
  if (!type.subjects.empty()) {
    const std::vector<std::string>& words = arguments.operands();
    if (words.size() != 2 || std::ranges::count(type.subjects, words[0]) == 0) throw UsageError(type.subject_wanted);
    parameters[words[0]] = words[1];
  }
  for (const ReportParameter& each : type.parameters) {
    if (arguments.has(each.name)) parameters[each.name] = each.value_name.empty() ? "true" : arguments.text(each.name);
  }
  return parameters;
}

Command command_for(const ReportType& type) {
  Command command{.name = type.name,
                  .summary = type.summary,
                  .usage = "(--data DIR|URL | --server URL) " + type.usage,
                  .details = type.details,
                  .flags = {{"data", kDirectoryOrUrl, "The data directory or its replica, which is only read"}},
                  .takes_operands = !type.subjects.empty()};
  command.run = [&type](const Arguments& arguments) {
    try {
      return print_report(type, parameters_in(arguments, type), arguments);
    } catch (const BadParameter& error) {
      throw UsageError(error.what());
    } catch (const OutputEnded&) {
      return 0;
    }
  };
  for (const ReportParameter& each : type.parameters) {
    const Flag::Takes takes = each.value_name.empty() ? Flag::Takes::Nothing : Flag::Takes::Value;
    command.flags.push_back({each.name, each.value_name, each.help, each.default_value, takes});
  }
  if (type.kind == ReportKind::Rows) {
    command.flags.push_back(
        {"cursor", "FILE",
         "Note here how far the rows have got, and carry on from there, not from --from, the next time"});
  }
  command.flags.push_back({"server", "URL", "Ask a running daemon instead, such as http://127.0.0.1:9080"});
  command.flags.push_back({"token-file", "FILE", "A bearer token for --server"});
  command.flags.push_back({"ca-file", "FILE", "The authority that signed the certificate of --server, as PEM"});
  return command;
}

}  // namespace

std::vector<Command> report_commands() {
  std::vector<Command> commands;
  for (const ReportType& type : report_types()) commands.push_back(command_for(type));
  return commands;
}

}  // namespace rota
