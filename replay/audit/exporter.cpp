#include "replay/audit/exporter.h"

#include <utility>

#include "replay/chronicle/config_changes.h"
#include "replay/verify/noted_head.h"
#include "replay/views/shares.h"

namespace rota::audit {

bool is_before(Seq seq, Time time, const Point& point) {
  const Time* const edge = std::get_if<Time>(&point);
  return edge != nullptr ? time < *edge : seq < std::get<Seq>(point);
}

Exporter::Exporter(const ExportOptions& options, std::string log_id, const Fold& fold, Output& output)
    : options_(options),
      scope_(output.scope()),
      fold_(fold),
      log_id_(std::move(log_id)),
      rows_(options.format, columns_of(options.what), output, options.hashes ? "head" : "") {}

void Exporter::before_event(const State& state, Seq seq, const Event& event) {
  if (!is_in_window(seq, state.time)) return;
  switch (options_.what) {
    case ExportSubject::Transitions:
      return export_transition(state, seq, event);
    case ExportSubject::Events:
      return export_event(state, seq, event);
    case ExportSubject::Holders:
      return export_holder(state, seq, event);
    case ExportSubject::Config:
      if (!options_.queue || changes_queues_under(*options_.queue, state, event)) {
        write_config_change(rows_, stamp(state, seq), state, event);
      }
      return;
    case ExportSubject::Commands:
      if (const auto command = matching_command(state, seq, event)) write_command(rows_, stamp(state, seq), *command);
      return;
    case ExportSubject::Budgets:
      if (const BudgetMarked* marked = matching_mark(state, event))
        write_budget_mark(rows_, stamp(state, seq), *marked);
      return;
    case ExportSubject::Summaries:
      return;
  }
}

void Exporter::after_event(const State& state, Seq seq, const Event& event) {
  if (options_.what != ExportSubject::Summaries || !is_in_window(seq, state.time)) return;
  const auto* move = std::get_if<AppMoved>(&event);
  if (move == nullptr || !is_finished(move->to) || move->to == AppState::Expired) return;
  if (scope_.sees(*state.find_app(move->app)) && matches(subject_of(state, seq, event))) {
    write_summary(rows_, stamp(state, seq), state, *move, scope_);
  }
}

// The filters come after the scope, or they would tell what it hides.
void Exporter::export_transition(const State& state, Seq seq, const Event& event) {
  if (std::optional<Transition> transition = transition_of(state, seq, event)) {
    if (!fit_to_scope(*transition, state, event, scope_) || !matches(transition->subject)) return;
    write_transition(rows_, stamp(state, seq), state, *transition, grants_);
  } else if (const std::optional<CommandRecord> command = matching_command(state, seq, event)) {
    write_command_among_transitions(rows_, stamp(state, seq), *command);
  }
}

void Exporter::export_event(const State& state, Seq seq, const Event& event) {
  const Subject subject = subject_of(state, seq, event);
  if (matches(subject) || matching_command(state, seq, event) || matching_mark(state, event) != nullptr) {
    write_event(rows_, stamp(state, seq), subject, event);
  }
}

void Exporter::export_holder(const State& state, Seq seq, const Event& event) {
  const auto is_wanted = [&](const Shared<Holder>& holder) {
    return holder && matches(subject_in(state, holder->app, nullptr));
  };
  const std::optional<HolderChange> change = holder_change_of(state, event, scope_);
  if (change && (is_wanted(change->before) || is_wanted(change->after))) {
    write_holder_change(rows_, stamp(state, seq), state, *change);
  }
}

std::optional<CommandRecord> Exporter::matching_command(const State& state, Seq seq, const Event& event) const {
  std::optional<CommandRecord> command = command_of(state, seq, event, scope_);
  if (command && !matches(*command)) command.reset();
  return command;
}

const BudgetMarked* Exporter::matching_mark(const State& state, const Event& event) const {
  const auto* const marked = std::get_if<BudgetMarked>(&event);
  if (marked == nullptr || options_.app || !sees_spender(scope_, state, *marked)) return nullptr;
  return SpenderFilter{options_.queue, options_.user}.takes(marked->queue, marked->user) ? marked : nullptr;
}

bool Exporter::is_in_window(Seq seq, Time time) const {
  return (!options_.from || !is_before(seq, time, *options_.from)) &&
         (!options_.to || is_before(seq, time, *options_.to));
}

bool Exporter::matches(const Subject& subject) const {
  if (subject.instance == AppId::None) return !has_filter();
  const auto is_of_user = [&subject](const std::string& user) {
    return subject.user == user || (subject.pod != nullptr && !user.empty() && subject.pod->user == user);
  };
  return (!options_.app || subject.application == *options_.app) &&
         (!options_.queue || is_in_subtree(subject.queue, *options_.queue)) &&
         (!options_.user || is_of_user(*options_.user));
}

bool Exporter::matches(const CommandRecord& command) const {
  const bool is_of_app = command.instance != AppId::None;
  const auto bears_on = [&](const std::string& queue) {
    // A pause holds all that is below it.
    return is_in_subtree(command.queue, queue) ||
           (is_of_app ? is_in_subtree(command.destination, queue) : is_in_subtree(queue, command.queue));
  };
  return (!options_.app || (is_of_app && command.application == *options_.app)) &&
         (!options_.queue || bears_on(*options_.queue)) &&
         (!options_.user || (is_of_app && command.user == *options_.user) || command.directive->user == *options_.user);
}

RowStamp Exporter::stamp(const State& state, Seq seq) {
  if (options_.hashes && head_seq_ < seq) {
    head_seq_ = fold_.link().seq;
    rows_.set_last_cell(format_head(fold_.link()));
  }
  if (time_ != state.time) {
    time_ = state.time;
    time_text_ = format_time(state.time);
  }
  return {seq, time_text_, log_id_};
}

}  // namespace rota::audit
