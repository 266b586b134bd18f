#include "tools/cli/terminal_output.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "engine/objects/text.h"
#include "replay/report_io/text.h"
#include "replay/reports/report_parts.h"
#include "tools/cli/local_time.h"

namespace rota {
namespace {

constexpr std::chrono::milliseconds kQuietStart(500);
constexpr std::chrono::milliseconds kProgressInterval(100);
constexpr int kFollowPauseMilliseconds = 200;
constexpr int kPipeBytes = 1 << 20;

volatile std::sig_atomic_t stop_requested = 0;

// Waits that long, unless the output ends first.
void require_reader(int milliseconds) {
  pollfd out{.fd = STDOUT_FILENO};
  if (stop_requested != 0 || poll(&out, 1, milliseconds) > 0 || stop_requested != 0) throw OutputEnded();
}

std::string_view variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::size_t width_of_stdout() {
  constexpr std::size_t kUsualWidth = 80;
  winsize size{};
  const bool is_terminal = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0;
  if (size.ws_col > 0) return size.ws_col;
  return parse_integer<std::size_t>(variable("COLUMNS")).value_or(is_terminal ? kUsualWidth : 0);
}

std::string printable_lines(std::string_view text) {
  std::string shown;
  for (const std::string_view line : split(text, '\n')) shown += audit::printable(line) + '\n';
  shown.pop_back();
  return shown;
}

}  // namespace

TerminalOutput::TerminalOutput(std::string command, EndsWith end)
    : command_(std::move(command)),
      end_(end),
      has_terminal_(isatty(STDERR_FILENO) == 1),
      next_progress_(std::chrono::steady_clock::now() + kQuietStart) {
  std::signal(SIGPIPE, SIG_IGN);
  if (end != EndsWith::ReaderOrSignal) {
    // Else a long export and its reader take turns. One that resumes keeps little in a pipe, where it counts as
    // written.
    fcntl(STDOUT_FILENO, F_SETPIPE_SZ, kPipeBytes);
    return;
  }
  struct sigaction stop{};
  stop.sa_handler = [](int /*signal*/) { stop_requested = 1; };
  // A second signal ends it even if a write is blocked.
  stop.sa_flags = static_cast<int>(SA_RESETHAND);
  sigaction(SIGINT, &stop, nullptr);
  sigaction(SIGTERM, &stop, nullptr);
}

const Display& TerminalOutput::display() const {
  if (!display_) {
    if (const auto fault = zone_fault()) fmt::print(stderr, "rota {}: {}; times are in UTC\n", command_, *fault);
    display_ = {.has_colour = isatty(STDOUT_FILENO) == 1 && variable("NO_COLOR").empty() && variable("TERM") != "dumb",
                .zone = local_zone()};
  }
  // A window can be resized during a watch.
  display_->width = width_of_stdout();
  return *display_;
}

void TerminalOutput::expect(std::string_view content_type) {
  escapes_controls_ = content_type != audit::kPlainText && isatty(STDOUT_FILENO) == 1;
}

void TerminalOutput::write(std::string_view text) {
  std::string escaped;
  if (escapes_controls_) text = escaped = printable_lines(text);
  if (shows_progress_ && isatty(STDOUT_FILENO) == 1) erase_progress();
  while (!text.empty()) {
    const ssize_t written = ::write(STDOUT_FILENO, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EPIPE) {
      if (end_ == EndsWith::Verdict) return;
      throw OutputEnded();
    } else if (errno != EINTR) {
      throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
    }
  }
}

void TerminalOutput::remark(std::string_view sentence) {
  erase_progress();
  fmt::print(stderr, "rota {}: {}\n", command_, local_zone().in_text(sentence));
}

void TerminalOutput::progress(Seq done, Seq total) {
  if (!is_progress_due() || total == 0) return;
  show(fmt::format("{}{}% of {} {}", stage_, done * 100 / total, total, unit_));
}

void TerminalOutput::begin_stage(const std::string& stage, std::string unit) {
  stage_ = stage + ": ";
  unit_ = std::move(unit);
}

bool TerminalOutput::is_progress_due() {
  const auto now = std::chrono::steady_clock::now();
  if (now < next_progress_) return false;
  next_progress_ = now + kProgressInterval;
  if (end_ != EndsWith::Verdict) require_reader(0);
  return has_terminal_;
}

void TerminalOutput::show(std::string_view status) {
  shows_progress_ = true;
  fmt::print(stderr, "\rrota {}: {}\x1b[K", command_, status);
}

bool TerminalOutput::await_more() {
  erase_progress();
  require_reader(kFollowPauseMilliseconds);
  return true;
}

void TerminalOutput::sync() {
  if (fdatasync(STDOUT_FILENO) == 0 || errno == EINVAL || errno == EROFS) return;
  throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
}

bool TerminalOutput::was_signalled() { return stop_requested != 0; }

void TerminalOutput::erase_progress() {
  if (shows_progress_) std::fputs("\r\x1b[K", stderr);
  shows_progress_ = false;
}

}  // namespace rota
