#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "replay/chronicle/outages.h"
#include "replay/log/event_listener.h"
#include "replay/log/log_reader.h"
#include "replay/report_io/document.h"
#include "replay/report_io/output.h"

// The times of which a log knows nothing, or learnt only afterwards.

namespace rota::audit {

using chronicle::BlindSpan;

// "from TIME to TIME the daemon was away".
std::string in_words(const BlindSpan& span);

// Consecutive frames that someone has read anyway, and of which none ends an outage or has a command.
struct Calm {
  Seq after = 0;
  Seq last = 0;

  // Frames come in order. It keeps the latest such run.
  void note(const Frame& frame);
};

// Of a window, from its start up to its end.
class Coverage : public EventListener {
 public:
  Coverage() = default;
  // The log is complete up to its last event, or up to `known_until` if that is later.
  Coverage(const LogInfo& log, Time from, Time to, Time known_until = {});

  // For a fold that starts at `state`. It must go on to the first frame at or after the window's end.
  void start_at(const State& state) { watch_ = chronicle::OutageWatch(state); }
  void before_event(const State& state, Seq seq, const Event& event) override;
  void after_frame(const State& state) override;
  // In place of a fold: reads the chronicle, from the frame that holds `first`.
  void look_up(const LogReader& log, Seq first, Calm calm = {});
  // Damage has ended the window early.
  void end_at(Time to) { to_ = to; }

  // From 0 to 1.
  double fraction() const;
  // These are cut to the window, and in order.
  std::vector<BlindSpan> uncovered() const { return spans(false); }
  std::vector<BlindSpan> away() const { return spans(true); }

  // A sentence for each of the two lists that is not empty.
  void warn(Output& output) const;
  // For people. It adds nothing if both lists are empty.
  void add_to(Document& document) const;
  // An object of `fraction`, `uncovered` and `away`.
  void write(JsonWriter& json) const;

 private:
  std::vector<BlindSpan> spans(bool away) const;

  Time from_;
  Time to_;
  chronicle::OutageWatch watch_;
  std::vector<BlindSpan> spans_;
};

// An object with `from`, `to`, `seconds` and `cause`, and an array of those.
void write_span(JsonWriter& json, const BlindSpan& span);
void write_spans(JsonWriter& json, const std::vector<BlindSpan>& spans);

// Remarks on it if the log does not show what was so at that moment.
void warn_if_blind(const LogReader& log, const Point& point, Output& output);
// Remarks on it if that is a time before the log's first event.
void warn_if_before_log(const LogInfo& log, const std::optional<Point>& from, Output& output);

}  // namespace rota::audit
