#pragma once

#include <optional>
#include <string>

#include "replay/audit/export_rows.h"
#include "replay/audit/fold.h"

namespace rota::audit {

// Whether an event of that number and time comes before an edge of an export's window.
bool is_before(Seq seq, Time time, const Point& point);

// Hears a fold, and writes the rows that the options and the output's scope let through.
class Exporter : public EventListener {
 public:
  // The options, the fold and the output must outlive it.
  Exporter(const ExportOptions& options, std::string log_id, const Fold& fold, Output& output);

  void before_event(const State& state, Seq seq, const Event& event) override;
  void after_event(const State& state, Seq seq, const Event& event) override;

  // Whether no later event can be in the window.
  bool is_done(const State& state) const { return options_.to && !is_before(state.seq + 1, state.time, *options_.to); }
  // Whether the next row, if there is one, can be found by its sequence number alone.
  bool is_resumable(const State& state) const {
    return !options_.to && has_begun(options_.from.value_or(Point()), state.time);
  }
  bool has_filter() const { return options_.app || options_.queue || options_.user; }
  RowWriter& rows() { return rows_; }

 private:
  void export_transition(const State& state, Seq seq, const Event& event);
  void export_event(const State& state, Seq seq, const Event& event);
  void export_holder(const State& state, Seq seq, const Event& event);
  std::optional<CommandRecord> matching_command(const State& state, Seq seq, const Event& event) const;
  const BudgetMarked* matching_mark(const State& state, const Event& event) const;

  bool is_in_window(Seq seq, Time time) const;
  bool matches(const Subject& subject) const;
  bool matches(const CommandRecord& command) const;
  RowStamp stamp(const State& state, Seq seq);

  const ExportOptions& options_;
  const Scope& scope_;
  const Fold& fold_;
  Grants grants_{fold_};
  std::string log_id_;
  RowWriter rows_;
  std::optional<Time> time_;  // Of `time_text_`, which a whole frame shares.
  std::string time_text_;
  Seq head_seq_ = 0;  // Of the head that ends the rows.
};

}  // namespace rota::audit
