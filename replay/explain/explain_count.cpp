#include <deque>

#include "engine/projector/all_apps.h"
#include "replay/audit/counts.h"
#include "replay/audit/fold.h"
#include "replay/audit/transition.h"
#include "replay/explain/explain.h"
#include "replay/report_io/other_teams.h"
#include "replay/views/waiting_since.h"

namespace rota::audit {
namespace {

// Keeps the newest events after which the count differs. Those outside the scope have no id and no reason.
class Moves : public EventListener {
 public:
  Moves(const Count& count, std::size_t limit, const Scope& scope) : count_(count), limit_(limit), scope_(scope) {}

  void before_event(const State& state, Seq seq, const Event& event) override {
    std::optional<Transition> transition = transition_of(state, seq, event);
    before_ = transition ? std::optional(count_.value(state)) : std::nullopt;
    if (!transition) return;
    move_ = {.seq = seq, .time = state.time, .from = transition->from, .to = transition->to};
    if (!fit_to_scope(*transition, state, event, scope_)) return;
    move_.id = transition->id();
    move_.reason = std::move(transition->reason);
  }

  void after_event(const State& state, Seq /*seq*/, const Event& /*event*/) override {
    if (!before_ || *before_ == count_.value(state)) return;
    move_.value = count_.value(state);
    move_.change = move_.value - *before_;
    moves_.push_back(move_);
    if (moves_.size() <= limit_) return;
    moves_.pop_front();
    ++left_out_;
  }

  Table table() const {
    Table table{"events", "Events that moved it", {"seq", "time", "change", "value", "id", "from", "to", "reason"}};
    for (const Move& move : moves_) {
      const Figure change{static_cast<double>(move.change), (move.change > 0 ? "+" : "") + std::to_string(move.change)};
      table.rows.push_back({move.seq, move.time, change, move.value, move.id, move.from, move.to, move.reason});
    }
    table.left_out = left_out_;
    return table;
  }

 private:
  struct Move {
    Seq seq = 0;
    Time time;
    std::int64_t change = 0;
    std::int64_t value = 0;
    std::string id;
    std::string_view from;
    std::string_view to;
    std::string reason;
  };

  const Count& count_;
  std::size_t limit_;
  const Scope& scope_;
  std::optional<std::int64_t> before_;  // Set during a transition.
  Move move_;
  std::deque<Move> moves_;
  std::int64_t left_out_ = 0;
};

Table apps_in(const Count& count, const State& state, std::size_t limit, const Scope& scope, std::int64_t& hidden) {
  Table table{"members", "Made up of", {"application", "instance", "queue", "user", "state", "since"}};
  AppList(state, count.has_app).for_each([&](const App& app) {
    if (!scope.sees(app)) {
      ++hidden;
      return;
    }
    const Time since = app.state_log.empty() ? app.spec->submitted : app.state_log.back().time;
    table.add({app.spec->id, static_cast<Seq>(app.id), app.queue_path, app.spec->user, app.state, since}, limit);
  });
  return table;
}

Table pods_in(const Count& count, const State& state, std::size_t limit, const Scope& scope, std::int64_t& hidden) {
  Table table{"members", "Made up of", {"pod", "application", "state", "node", "since"}};
  for (const Pod* pod : state.pods_in_log_order()) {
    if (!count.has_pod(*pod)) continue;
    if (!scope.sees(*pod)) {
      ++hidden;
      continue;
    }
    const bool placed = pod->node != nullptr;
    table.add({qualified_name(pod->spec), pod->app->spec->id, pod->state, placed ? Cell(pod->node->name()) : Cell(),
               placed ? pod->allocated : waiting_since(*pod)},
              limit);
  }
  return table;
}

void add_members(Document& document, const Count& count, const State& state, std::size_t limit, const Scope& scope) {
  OtherTeams::Count hidden;
  if (count.has_app) document.add(apps_in(count, state, limit, scope, hidden.applications));
  if (count.has_pod) document.add(pods_in(count, state, limit, scope, hidden.pods));
  OtherTeams others;
  others.tell("members", hidden, "counts too", "count too");
  others.add_to(document);
}

}  // namespace

Document explain_count(const LogReader& log, const Question& question, Output& output) {
  const Count& count = count_named(question.name);
  const Seq last = question.at ? log.resolve(*question.at) : log.info().last_seq;
  Fold fold(log, log.info().base_seq + 1, last, output);
  const std::int64_t at_base = count.value(fold.state());
  Moves moves(count, question.limit, output.scope());
  while (fold.state().seq < last && fold.step(moves)) {
  }
  const State& state = fold.state();

  Document document;
  document.add("count", count.name);
  document.add("value", count.value(state));
  document.add("counts", count.meaning);
  document.add("seq", state.seq);
  document.add("time", state.seq == 0 ? Cell() : Cell(state.time));
  document.add("logId", log.info().id);
  if (log.info().base_seq > 0) document.add("valueAtLogStart", at_base);
  add_members(document, count, state, question.limit, output.scope());
  document.add(moves.table());
  return document;
}

}  // namespace rota::audit
