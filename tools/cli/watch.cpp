#include "tools/cli/watch.h"

#include <unistd.h>

#include <functional>

#include "engine/objects/text.h"
#include "replay/estimate/estimator.h"
#include "tools/cli/daemon_flags.h"
#include "tools/cli/log_place.h"
#include "tools/remote/remote_follow.h"

namespace rota {
namespace {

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

}  // namespace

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

}  // namespace rota
