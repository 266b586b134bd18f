#include "replay/explain/wait_tables.h"

#include <algorithm>
#include <span>
#include <utility>

#include "replay/audit/fold.h"
#include "replay/explain/blame.h"
#include "replay/explain/line.h"

namespace rota::audit {
namespace {

std::string_view reason_of(const Wait& wait) {
  if (!wait.is_logged) return "NotLogged";
  return wait.obstacle ? name_of(wait.obstacle->reason) : "InLine";
}

std::string message_of(const Wait& wait, const Shared<Obstacle>& obstacle) {
  return wait.is_logged ? describe_obstacle(obstacle) : "the log has no reason for this time";
}

Table totals_of_waits(const WaitClock& clock) {
  Table table{.key = "waits",
              .title = "Waited on",
              .columns = {"reason", "since", "seq", "waitedSeconds", "message"},
              .sentences = {"message"},
              .only_in_json = {"seq"}};
  for (const Wait& wait : clock.waits()) {
    table.rows.push_back({reason_of(wait), wait.began, wait.began_at, wait.length, message_of(wait, wait.obstacle)});
  }
  return table;
}

Table spans_of_waits(const WaitClock& clock, std::size_t limit) {
  Table table{.key = "waitSpans", .columns = {"reason", "from", "fromSeq", "to", "toSeq", "seconds", "message"}};
  std::vector<std::pair<const Wait*, const WaitSpan*>> spans;
  for (const Wait& wait : clock.waits()) {
    table.left_out += wait.spans_left_out;
    for (const WaitSpan& span : wait.spans) spans.emplace_back(&wait, &span);
  }
  std::ranges::stable_sort(spans, {}, [](const auto& each) { return each.second->from; });
  for (const auto& [wait, span] : std::span(spans).last(std::min(spans.size(), limit))) {
    table.rows.push_back({reason_of(*wait), span->from, span->from_seq, span->goes_on ? Cell() : Cell(span->to),
                          span->goes_on ? Cell() : Cell(span->to_seq), span->to - span->from,
                          message_of(*wait, span->obstacle)});
  }
  table.left_out += static_cast<std::int64_t>(spans.size() - table.rows.size());
  return table;
}

// Unset if the log has no reason for any of its waits.
std::optional<Seq> moment_for_line(const WaitClock& clock, Horizon horizon) {
  const Wait* longest = nullptr;
  for (const Wait& wait : clock.waits()) {
    if (wait.is_logged && (longest == nullptr || wait.length > longest->length)) longest = &wait;
  }
  if (longest == nullptr) return std::nullopt;
  return clock.is_waiting() ? horizon.seq : longest->began_at;
}

}  // namespace

void add_waits(Document& document, const WaitClock& clock, std::size_t limit) {
  document.add("waitedSeconds", clock.total());
  document.add(totals_of_waits(clock));
  document.add_for_scripts(spans_of_waits(clock, limit));
}

void add_line_and_blame(Document& document, OtherTeams& others, const LogReader& log, const Story& story,
                        Horizon horizon, std::size_t limit, Output& output) {
  const WaitClock& clock = story.clock();
  const std::optional<Seq> line_at = moment_for_line(clock, horizon);
  if (!line_at) return;

  // One fold serves the line and the blame, since loading a state is most of the cost of an ordinary wait.
  bool has_line = false;
  const auto add_line = [&](const State& state) {
    describe_line(document, others, state, {story.app().id, story.focus()}, limit, output.scope());
    has_line = true;
  };
  Blame blame(story.app().id, story.focus(), limit, output.scope());
  for (const HeldStretch& stretch : clock.stretches()) {
    Fold fold(log, std::max(stretch.first, log.info().base_seq + 1), stretch.last, output);
    const State& state = fold.state();
    if (EventListener nobody; state.seq < stretch.first) fold.step(nobody);
    blame.resume(state);
    do {
      if (!has_line && stretch.first <= *line_at && *line_at <= state.seq) add_line(state);
    } while (state.seq < stretch.last && fold.step(blame));
    if (stretch.last == horizon.seq) blame.note_present();
    blame.pause(stretch.last == horizon.seq ? horizon.time : state.time);
  }
  if (!has_line) add_line(log.state_at(*line_at));
  blame.add_to(document, others);
}

}  // namespace rota::audit
