#include "replay/explain/command_history.h"

#include <algorithm>
#include <utility>

#include "engine/projector/all_apps.h"

namespace rota::audit {
namespace {

bool is_for_pause(const Wait& wait) { return wait.obstacle->reason == WaitReason::Paused; }

}  // namespace

CommandHistory::CommandHistory(const LogReader& log, Definitions& definitions, const Story& story, const Scope& scope,
                               Seq last)
    : definitions_(definitions),
      story_(story),
      scope_(scope),
      base_(log.info().base_seq),
      looks_back_(static_cast<Seq>(story.app().id) <= base_ ||
                  std::ranges::any_of(story.clock().waits(), is_for_pause)) {
  if (looks_back_ && base_ > 0) recall(definitions.base());
  // What a member sees of another application depends on all of that one's moves.
  const Seq first = looks_back_ || !scope.is_everything() ? base_ + 1 : story.start_of_first_frame();
  if (first > last) return;
  try {
    FrameStream frames = log.frames_with_commands(first, last);
    for (auto frame = frames.next(); frame && frame->first_seq <= last; frame = frames.next()) {
      Seq seq = frame->first_seq;
      for (const Event& event : frame->events) {
        if (const auto* given = std::get_if<CommandGiven>(&event)) add(record_of(*given));
        if (const auto* lapsed = std::get_if<CommandLapsed>(&event)) add(record_of(*lapsed, seq, frame->time));
        ++seq;
      }
    }
  } catch (const DamagedLog& damage) {
    if (damage.first_bad_seq() <= last) throw;
  }
}

CommandHistory::Topic CommandHistory::topic_of(const CommandRecord& command) {
  if (is_about_queue(command.kind)) return {CommandKind::Pause, AppId::None, command.queue};
  return {command.kind == CommandKind::Release ? CommandKind::Hold : command.kind, command.instance, ""};
}

void CommandHistory::recall(const State& base) {
  using enum CommandKind;
  for (const auto& [path, queue] : base.queues) {
    if (queue.pause) add(record_of({Pause, path, AppId::None, queue.pause}));
  }
  const std::shared_ptr<const App> app = recall_app(base, story_.app().id);
  if (app == nullptr) return;
  if (app->hold) add(record_of({Hold, "", app->id, app->hold}));
  if (app->top) add(record_of({Top, "", app->id, app->top}));
  if (app->move) add(record_of({Move, app->queue_path, app->id, app->move}));
  if (app->cancellation) add(record_of({Cancel, "", app->id, app->cancellation}));
}

void CommandHistory::add(CommandRecord command) {
  std::vector<CommandRecord>& earlier = commands_[topic_of(command)];
  if (command.has_lapsed && !earlier.empty()) command.directive = earlier.back().directive;
  earlier.push_back(std::move(command));
}

const CommandRecord* CommandHistory::newest(const Topic& topic, Seq before) const {
  const auto found = commands_.find(topic);
  if (found == commands_.end()) return nullptr;
  const auto later = std::ranges::lower_bound(found->second, before, {}, &CommandRecord::seq);
  return later != found->second.begin() ? &*(later - 1) : nullptr;
}

std::string CommandHistory::queue_of(AppId app, Seq seq) const {
  const CommandRecord* const move = newest({CommandKind::Move, app, ""}, seq);
  if (move != nullptr) return move->destination;
  const Definitions::FirstQueue& first = definitions_.first_queue(app);
  return seq >= first.seq ? first.path : "";
}

bool CommandHistory::bears_on_it(const CommandRecord& pause, Seq seq) const {
  const AppRecord& app = story_.app();
  return is_in_subtree(queue_of(app.id, seq), pause.queue) && (scope_.owns(*app.spec) || is_covered(app.id, seq));
}

// By its placement or a move, or by being there where the log starts.
bool CommandHistory::came_under(const CommandRecord& pause) const {
  const auto met_it = [&](Seq arrival) {
    return newest(topic_of(pause), arrival + 1) == &pause && bears_on_it(pause, arrival + 1);
  };
  if (pause.kind != CommandKind::Pause || pause.has_lapsed) return false;
  if (looks_back_ && met_it(std::max(definitions_.first_queue(story_.app().id).seq, base_))) return true;
  const auto moves = commands_.find({CommandKind::Move, story_.app().id, ""});
  return moves != commands_.end() && std::ranges::any_of(moves->second, met_it, &CommandRecord::seq);
}

bool CommandHistory::concerns_story(const CommandRecord& command) const {
  const AppRecord& app = story_.app();
  if (!is_about_queue(command.kind)) return command.instance == app.id;
  if (app.finished && command.seq > story_.finish_seq()) return false;
  return came_under(command) ||
         (command.seq > std::max(static_cast<Seq>(app.id), base_) && bears_on_it(command, command.seq));
}

bool CommandHistory::is_in_force(const CommandRecord& command) const {
  using enum CommandKind;
  const AppRecord& app = story_.app();
  if (app.finished || command.has_lapsed || newest(topic_of(command))->seq != command.seq) return false;
  if (command.kind == Pause) return is_in_subtree(app.queue_path, command.queue);
  const CommandRecord* const move = newest({Move, app.id, ""});
  return command.kind == Hold || (command.kind == Top && (move == nullptr || move->seq < command.seq));
}

std::vector<CommandHistory::Entry> CommandHistory::of_story() const {
  const AppRecord& app = story_.app();
  std::vector<Entry> entries;
  if (!scope_.sees(app)) return entries;
  const Discretion discretion = story_.discretion();
  const auto shown = [&](const std::string& path) {
    return scope_.owns(*app.spec) ? path : std::string(discretion.queue(path));
  };
  for (const auto& [topic, commands] : commands_) {
    for (const CommandRecord& each : commands) {
      if (!concerns_story(each)) continue;
      CommandRecord& command = entries.emplace_back(Entry{each, is_in_force(each)}).command;
      if (is_about_queue(command.kind)) continue;
      command.application = app.spec->id;
      command.queue = shown(queue_of(app.id, command.seq));
      command.destination = shown(command.destination);
      // Retention has dropped where it came from.
      if (command.queue == each.destination) command.queue.clear();
    }
  }
  std::ranges::sort(entries, {}, [](const Entry& entry) { return entry.command.seq; });
  return entries;
}

}  // namespace rota::audit
