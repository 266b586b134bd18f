#include "replay/audit/export.h"

#include "replay/audit/coverage.h"
#include "replay/audit/export_rows.h"
#include "replay/audit/fold.h"
#include "replay/audit/resumable_export.h"
#include "replay/audit/text.h"
#include "replay/chronicle/config_changes.h"
#include "replay/verify/noted_head.h"
#include "replay/views/queues.h"
#include "storage/bucket.h"
#include "storage/frame_cursor.h"

namespace rota::audit {
namespace {

constexpr Duration kBucketPause = std::chrono::milliseconds(500);

bool is_before(Seq seq, Time time, const Point& point) {
  const Time* const edge = std::get_if<Time>(&point);
  return edge != nullptr ? time < *edge : seq < std::get<Seq>(point);
}

class Exporter : public EventListener {
 public:
  Exporter(const ExportOptions& options, std::string log_id, Output& output)
      : options_(options),
        log_id_(std::move(log_id)),
        rows_(options.format, columns_of(options.what), output, options.hashes ? "head" : "") {}

  // Before the frames from `first` on are folded.
  void read_hashes(const LogReader& log, Seq first) {
    if (options_.hashes) links_ = log.frames_from(first);
  }

  void before_event(const State& state, Seq seq, const Event& event) override {
    if (!is_in_window(seq, state.time)) return;
    if (options_.what == ExportSubject::Transitions) {
      const std::optional<Transition> transition = transition_of(state, seq, event);
      if (transition && matches(transition->subject)) write_transition(rows_, stamp(state, seq), state, *transition);
    } else if (options_.what == ExportSubject::Events) {
      const Subject subject = subject_of(state, seq, event);
      if (matches(subject)) write_event(rows_, stamp(state, seq), subject, event);
    } else if (options_.what == ExportSubject::Config) {
      if (!options_.queue || changes_queues_under(*options_.queue, state, event)) {
        write_config_change(rows_, stamp(state, seq), state, event);
      }
    } else if (options_.what == ExportSubject::Holders) {
      const std::optional<HolderChange> change = holder_change_of(state, event);
      if (change && (matches(state, change->before) || matches(state, change->after))) {
        write_holder_change(rows_, stamp(state, seq), state, *change);
      }
    }
  }

  void after_event(const State& state, Seq seq, const Event& event) override {
    if (options_.what != ExportSubject::Summaries || !is_in_window(seq, state.time)) return;
    const auto* move = std::get_if<AppMoved>(&event);
    if (move == nullptr || !is_finished(move->to) || move->to == AppState::Expired) return;
    if (matches(subject_of(state, seq, event))) {
      write_summary(rows_, stamp(state, seq), *state.find_app(move->app), move->reason);
    }
  }

  // Whether no later event can be in the window.
  bool is_done(const State& state) const { return options_.to && !is_before(state.seq + 1, state.time, *options_.to); }
  // Whether the next row, if there is one, can be found by its sequence number alone.
  bool is_resumable(const State& state) const {
    return !options_.to && has_begun(options_.from.value_or(Point()), state.time);
  }
  bool has_filter() const { return options_.app || options_.queue || options_.user; }
  RowWriter& rows() { return rows_; }

 private:
  bool is_in_window(Seq seq, Time time) const {
    return (!options_.from || !is_before(seq, time, *options_.from)) &&
           (!options_.to || is_before(seq, time, *options_.to));
  }

  bool is_own_pod(const Subject& subject) const {
    return subject.pod != nullptr && !subject.pod->user.empty() && subject.pod->user == options_.user;
  }

  bool matches(const Subject& subject) const {
    if (subject.instance == AppId::None) return !has_filter();
    return (!options_.app || subject.application == *options_.app) &&
           (!options_.queue || is_in_subtree(subject.queue, *options_.queue)) &&
           (!options_.user || subject.user == *options_.user || is_own_pod(subject));
  }

  bool matches(const State& state, const Shared<Holder>& holder) const {
    return holder && matches(subject_in(state, holder->app, nullptr));
  }

  RowStamp stamp(const State& state, Seq seq) {
    if (links_ && link_.seq < seq) {
      while (link_.seq < seq) link_ = links_->skip().value();
      rows_.set_last_cell(format_head(link_));
    }
    if (time_ != state.time) {
      time_ = state.time;
      time_text_ = format_time(state.time);
    }
    return {seq, time_text_, log_id_};
  }

  const ExportOptions& options_;
  std::string log_id_;
  RowWriter rows_;
  std::optional<Time> time_;  // Of `time_text_`, which a whole frame shares.
  std::string time_text_;
  std::optional<FrameStream> links_;
  Link link_;
};

void export_to_head(Fold& fold, Exporter& exporter, Output& output) {
  try {
    while (!exporter.is_done(fold.state()) && fold.step(exporter)) {
    }
  } catch (const StorageError&) {
    exporter.rows().flush();
    throw;
  } catch (const BucketError&) {
    exporter.rows().flush();
    throw;
  }
  exporter.rows().flush();
  if (exporter.is_resumable(fold.state())) output.reached(fold.state().seq);
}

// Each look at a bucket is a request, which costs money.
bool await_next_look(const LogReader& log, Output& output) {
  const Duration pause = log.view().bucket ? kBucketPause : Duration::zero();
  const auto due = std::chrono::steady_clock::now() + pause;
  do {
    if (!output.await_more()) return false;
  } while (std::chrono::steady_clock::now() < due);
  return true;
}

// A directory can get another log, or have its own set aside, under its reader.
void require_sequel(const LogView& before, const LogView& log) {
  if (log.bucket || before.id.empty()) return;
  if (log.directory.read_identity().id != before.id) fail_another_log(log.name(), {before.id, before.head.seq});
  if (before.head.seq >= log.base.seq && !passes_through(log, before.head)) {
    throw InputError(fmt::format("{} no longer holds the history up to sequence number {} that has been exported",
                                 log.name(), before.head.seq));
  }
}

// Says once that the bucket has gone away, and once that it is back.
void look_patiently(const LogReader& log, bool& is_away, Output& output, const std::function<void()>& look) {
  try {
    look();
    if (std::exchange(is_away, false)) output.remark(log.view().name() + " answers again");
  } catch (const BucketError& error) {
    if (!std::exchange(is_away, true)) output.remark(fmt::format("{}; trying again until it answers", error.what()));
  }
}

void follow(LogReader log, const std::optional<Point>& to, Fold& fold, Exporter& exporter, Output& output) {
  bool is_last_look = false;
  bool is_away = false;
  while ((is_away || !is_last_look) && !exporter.is_done(fold.state())) {
    // An idle log has no frame to show that the window has closed.
    is_last_look = to && !is_before(0, wall_clock(), *to);
    if (!await_next_look(log, output)) return;
    look_patiently(log, is_away, output, [&] {
      const LogReader before = log;
      log.refresh();
      require_sequel(before.view(), log.view());
      if (log.info().last_seq != fold.state().seq) {
        fold.continue_in(log);
        exporter.read_hashes(log, fold.state().seq + 1);
        export_to_head(fold, exporter, output);
      }
      if (log.view().bucket) log.view().require_known_head();
    });
  }
}

}  // namespace

bool has_begun(const Point& from, const std::optional<Time>& head_time) {
  const Time* const start = std::get_if<Time>(&from);
  return start == nullptr || head_time >= *start || wall_clock() >= *start;
}

bool await_seq(LogReader& log, Seq seq, Output& output) {
  for (bool is_away = false; log.info().last_seq < seq;) {
    if (!await_next_look(log, output)) return false;
    look_patiently(log, is_away, output, [&] { log.refresh(); });
  }
  return true;
}

void write_export(const LogReader& log, const ExportOptions& options, Output& output) {
  Fold fold(log, first_seq_from(log, options.from), log.info().last_seq, output);
  warn_if_before_log(log.info(), options.from, output);
  Exporter exporter(options, log.info().id, output);
  exporter.read_hashes(log, fold.state().seq + 1);
  export_to_head(fold, exporter, output);
  if (options.follow) {
    follow(log, options.to, fold, exporter, output);
  } else if (exporter.has_filter() && exporter.rows().rows() == 0) {
    output.remark(kNoRowMatches);
  }
}

}  // namespace rota::audit
