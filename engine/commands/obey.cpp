#include "engine/commands/obey.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/commands/cancellations.h"
#include "engine/commands/moving.h"
#include "engine/commands/request_check.h"
#include "engine/commands/rights.h"
#include "engine/objects/text.h"
#include "engine/queues/directives.h"

namespace rota {
namespace {

using enum CommandVerdict;

std::string with_end(std::string sentence, const Directive& directive) {
  if (directive.new_only) sentence += " for new applications";
  if (const std::optional<Time> until = directive.until()) sentence += " until " + format_time(*until);
  return sentence;
}

// One command of one caller.
class Hearing {
 public:
  Hearing(Journal& journal, const CommandRequest& request)
      : journal_(journal), state_(journal.state()), request_(request), scope_(*state_.config, request.caller) {}

  CommandResult about_queue() {
    const Queue* queue = find_queue(request_.subject);
    if (queue == nullptr) return no_queue(request_.subject);
    if (std::string why = why_forbidden(scope_, request_.kind, *queue); !why.empty())
      return {Forbidden, std::move(why)};
    role_ = role_over(scope_, *queue).value_or(role_);
    event_.queue = queue->path();
    if (request_.kind == CommandKind::Pause) return suspend(queue->pause, queue->path() + " is paused");
    CommandResult result = queue->pause ? record(queue->path() + " is resumed")
                                        : CommandResult{Unchanged, queue->path() + " is not paused"};
    for (const Queue* above = queue->parent; above != nullptr; above = above->parent) {
      if (above->pause) result.warnings.push_back(above->path() + " is paused, and that covers it too");
    }
    return result;
  }

  CommandResult about_app() {
    const App* app = state_.find_app(trimmed(request_.subject));
    if (app != nullptr && app->state == AppState::New && scope_.sees(*app)) {
      return {Refused, app->spec->id +
                           " has no queue yet, since the object of its pod group is missing; create that, or delete "
                           "the pods with kubectl"};
    }
    if (app == nullptr || app->queue == nullptr || !knows_of(*app)) {
      return {UnknownApp, fmt::format("there is no unfinished application {}{}", in_quotes(request_.subject),
                                      scope_.is_everything() ? "" : " that you may see")};
    }
    if (std::string why = why_forbidden(scope_, request_.kind, *app); !why.empty()) return {Forbidden, std::move(why)};
    role_ = role_over(scope_, *app).value_or(role_);
    event_.app = app->id;
    const std::string& id = app->spec->id;
    if (request_.kind == CommandKind::Hold) return suspend(app->hold, id + " is held");
    if (request_.kind == CommandKind::Cancel) return cancel(*app);
    CommandResult result = request_.kind == CommandKind::Top    ? put_first(*app)
                           : request_.kind == CommandKind::Move ? move(*app)
                           : app->hold                          ? record(id + " is released")
                                                                : CommandResult{Unchanged, id + " is not held"};
    if (const std::optional<Suspension> still = suspension_of(*app); still && result.verdict <= Unchanged) {
      result.warnings.push_back("nothing of it is allocated, since " +
                                (scope_.sees(*app) ? describe(*still) : "its queue is paused"));
    }
    return result;
  }

 private:
  // Their pods may have joined an application that is not theirs to see.
  bool knows_of(const App& app) const {
    return scope_.sees(app) || role_over(scope_, app) || is_theirs_to_release(scope_, app);
  }

  const Queue* find_queue(std::string_view typed) const {
    const Queue* queue = state_.find_queue(full_queue_path(typed));
    return queue != nullptr && scope_.sees(*queue) ? queue : nullptr;
  }

  CommandResult no_queue(std::string_view typed) const {
    return {UnknownQueue, fmt::format("there is no queue {}{}", in_quotes(full_queue_path(typed)),
                                      scope_.is_everything() ? "" : " that you may see")};
  }

  Directive directive() const {
    return {state_.seq + 1,  journal_.now(),   request_.caller.user, role_, std::string(trimmed(request_.reason)),
            request_.length, request_.new_only};
  }

  CommandResult record(std::string sentence) {
    event_.directive = Shared(directive());
    return {.message = with_end(std::move(sentence), *event_.directive), .seq = journal_.record(event_)};
  }

  // One of a higher role replaces its equal, so that those below can no longer undo it.
  CommandResult suspend(const Shared<Directive>& present, std::string sentence) {
    const bool repeats = present && present->length == request_.length && present->new_only == request_.new_only;
    if (repeats && present->role >= role_) return {Unchanged, with_end(sentence + " already", *present)};
    if (may_undo(scope_, role_, present)) return record(std::move(sentence));
    return {Forbidden, with_end(std::move(sentence), *present) + ", by someone whose command you may not change"};
  }

  CommandResult put_first(const App& app) {
    const std::string sentence = fmt::format("{} goes first in {}", app.spec->id, app.queue_path);
    const auto is_later = [&app](const auto& entry) { return top_of(*entry.second) > top_of(app); };
    if (app.top && app.top->role >= role_ && std::ranges::none_of(app.queue->apps, is_later)) {
      return {Unchanged, sentence + " already"};
    }
    if (std::string why = why_top_is_forbidden(scope_, app); !why.empty()) return {Forbidden, std::move(why)};
    return record(sentence);
  }

  CommandResult move(const App& app) {
    const Queue* leaf = find_queue(request_.destination);
    if (leaf == nullptr) return no_queue(request_.destination);
    const std::string& id = app.spec->id;
    if (leaf == app.queue) return {Unchanged, fmt::format("{} is in {} already", id, leaf->path())};
    if (std::string why = why_move_is_forbidden(scope_, app, *leaf); !why.empty()) return {Forbidden, std::move(why)};
    if (const std::string why = why_it_cannot_move(state_, app, *leaf); !why.empty()) {
      return {Refused, fmt::format("{} cannot move to {}: {}", id, leaf->path(), why)};
    }
    CommandResult result{.message = fmt::format("{} is moved from {} to {}", id, app.queue_path, leaf->path())};
    if (app.top) result.warnings.emplace_back("it went first in its old queue, and does not in the new one");
    result.seq = move_app(journal_, app, *leaf, directive());
    return result;
  }

  CommandResult cancel(const App& app) {
    if (!has_pods_to_cancel(app)) return {Unchanged, app.spec->id + " has no pod that is not being deleted"};
    const std::int64_t pods = app.real.live();
    CommandResult result = record(fmt::format("{} is cancelled, and its {} being deleted", app.spec->id,
                                              pods == 0   ? "placeholders are"
                                              : pods == 1 ? "pod is"
                                                          : fmt::format("{} pods are", pods)));
    result.warnings = warnings_of_recreation(app);
    return result;
  }

  Journal& journal_;
  const State& state_;
  const CommandRequest& request_;
  Scope scope_;
  CommandRole role_ = CommandRole::Owner;
  CommandGiven event_{request_.kind};
};

}  // namespace

CommandResult obey(Journal& journal, const CommandRequest& request) {
  if (std::string why = why_malformed(request); !why.empty()) return {Malformed, std::move(why)};
  Hearing hearing(journal, request);
  return is_about_queue(request.kind) ? hearing.about_queue() : hearing.about_app();
}

}  // namespace rota
