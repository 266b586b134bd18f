// What `rota get` adds to its report: the words for what to list, the default daemon, and --watch.

#include <unistd.h>

#include <algorithm>
#include <array>

#include "engine/objects/text.h"
#include "replay/audit/report_types.h"
#include "replay/estimate/estimator.h"
#include "tools/cli/daemon_flags.h"
#include "tools/cli/log_place.h"
#include "tools/cli/report_command.h"
#include "tools/cli/terminal_output.h"
#include "tools/remote/remote_follow.h"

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

// Takes one listing after another, and shows those that differ from the last: on a terminal in its place.
class Watch : public Output {
 public:
  Watch(TerminalOutput& terminal, bool is_table)
      : terminal_(terminal), redraws_(is_table && isatty(STDOUT_FILENO) == 1) {}

  const Display& display() const override { return terminal_.display(); }
  Estimator* estimator() override { return &estimator_; }
  void write(std::string_view text) override { next_.text += text; }
  void remark(std::string_view sentence) override { next_.remarks.emplace_back(sentence); }
  void progress(Seq done, Seq total) override { terminal_.progress(done, total); }

  // Lists again if the log has moved on. On a terminal ages grow, too.
  void look(Seq head, const std::function<void()>& list) {
    if (head == head_ && !redraws_) return;
    next_ = {};
    list();
    head_ = head;
    if (next_ == shown_) return;
    terminal_.write(redraws_ ? "\x1b[H\x1b[2J" + next_.text : next_.text);
    for (const std::string& sentence : next_.remarks) terminal_.remark(sentence);
    shown_ = std::move(next_);
  }

 private:
  struct Listing {
    std::string text;
    std::vector<std::string> remarks;
    bool operator==(const Listing&) const = default;
  };

  TerminalOutput& terminal_;
  bool redraws_;
  Estimator estimator_;
  std::optional<Seq> head_;
  Listing next_;
  Listing shown_;
};

void watch_listing(const ReportParameters& parameters, const Arguments& arguments, TerminalOutput& terminal) {
  if (arguments.has("at")) throw UsageError("--watch cannot go with --at");
  Watch watch(terminal, is_one_of(arguments.text("output"), {"table", "wide"}));
  if (arguments.has("data")) {
    LogReader log = reader_in(arguments, "data");
    const auto list = [&] { prepare_report("get", parameters, wall_clock()).write(log, watch); };
    return keep_looking(log.view().name(), terminal, [&] {
      log.refresh();
      watch.look(log.info().last_seq, list);
    });
  }
  const RemoteDaemon daemon = daemon_of(arguments);
  const auto look = [&] { watch.look(head_of(daemon).seq, [&] { fetch_report(daemon, "get", parameters, watch); }); };
  // A daemon that is not there at the start is more likely a wrong address than a restart.
  look();
  keep_looking(daemon.url, terminal, look);
}

int print_listing(const Arguments& arguments) {
  const std::vector<std::string>& words = arguments.operands();
  ReportParameters parameters = parameters_in(arguments, get_type());
  parameters[listed_kind(arguments)] = words.size() > 1 ? words[1] : "";
  if (arguments.has("all-namespaces")) parameters.erase("namespace");
  if (words.size() > 2) throw UsageError("give one name at most");
  if (arguments.has("data") && arguments.has("server")) throw UsageError("give either --data DIR or --server URL");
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
  Command command = command_for(get_type());
  command.usage = get_type().usage;
  command.details += std::string("\n\nWithout --data or --server it asks ") + kDefaultServer +
                     ", and 'kubectl rota' asks the cluster's.";
  command.flags.insert(std::ranges::find(command.flags, "server", &Flag::name),
                       {"watch", "", "List again whenever something changes, until Ctrl-C", "", Flag::Takes::Nothing});
  command.flags.insert(std::ranges::find(command.flags, "state", &Flag::name),
                       {"all-namespaces", "", "As is the default; it overrides --namespace", "", Flag::Takes::Nothing});
  // ROTA_NAMESPACE says where the daemon is installed, and must not hide the work of other namespaces.
  std::ranges::find(command.flags, "namespace", &Flag::name)->has_no_variable = true;
  command.run = [](const Arguments& arguments) { return run_report([&] { return print_listing(arguments); }); };
  return command;
}

const CommandRegistration kGetRegistration(get_command);

}  // namespace
}  // namespace rota
