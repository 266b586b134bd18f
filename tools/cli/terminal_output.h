#pragma once

#include <chrono>
#include <cstdint>
#include <exception>
#include <optional>
#include <string>

#include "replay/report_io/display.h"
#include "replay/report_io/output.h"

namespace rota {

// Nobody wants more of the output: the pipe is closed, or a signal has ended a `--follow`. It is no failure.
class OutputEnded : public std::exception {};

// A report on stdout, with remarks on stderr, and progress there too if that is a terminal. Throws OutputEnded.
class TerminalOutput : public Output {
 public:
  enum class EndsWith : std::uint8_t {
    Reader,
    ReaderOrSignal,  // SIGINT and SIGTERM end it between two rows.
    Verdict,         // A closed pipe ends nothing, and only drops the output.
  };

  explicit TerminalOutput(std::string command, EndsWith end = EndsWith::Reader);
  TerminalOutput(const TerminalOutput&) = delete;
  TerminalOutput& operator=(const TerminalOutput&) = delete;
  ~TerminalOutput() override { erase_progress(); }

  // The width of the terminal, or else $COLUMNS; colour on a terminal, unless $NO_COLOR is set; and the local zone.
  const Display& display() const override;
  void write(std::string_view text) override;
  void remark(std::string_view sentence) override;
  void progress(Seq done, Seq total) override;
  bool await_more() override;

  // JSON and CSV hold users' text as it is. On a terminal, what that would obey is then shown as an escape.
  void expect(std::string_view content_type);

  // For a command of several stages: the progress from now on is that of this one, and counts such units.
  void begin_stage(const std::string& stage, std::string unit = "events");
  // For work whose length is not known: whenever progress is due, show how far it has come.
  bool is_progress_due();
  void show(std::string_view status);
  // Before anything else is written to the terminal.
  void erase_progress();

  // If stdout is a file, waits until what was written is on disk.
  static void sync();
  static bool was_signalled();

 private:
  std::string command_;
  std::string stage_;
  std::string unit_ = "events";
  EndsWith end_;
  mutable std::optional<Display> display_;  // Set when first asked for, which warns of a wrong zone.
  bool has_terminal_;
  bool shows_progress_ = false;
  bool escapes_controls_ = false;
  std::chrono::steady_clock::time_point next_progress_;
};

}  // namespace rota
