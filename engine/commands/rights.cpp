#include "engine/commands/rights.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/objects/text.h"
#include "engine/queues/directives.h"
#include "engine/queues/priority.h"

namespace rota {
namespace {

bool owns_every_pod(const Scope& scope, const App& app) {
  if (scope.owns(*app.spec) && (!app.is_shared || app.real.live() == 0)) return true;
  return app.real.live() > 0 && std::ranges::all_of(app.pods, [&](const auto& entry) {
           return entry.second->spec.placeholder || scope.owns(*app.spec, entry.second->spec);
         });
}

bool is_an_operators(const Shared<Directive>& directive) {
  return directive && directive->role == CommandRole::Operator;
}

std::string not_an_admin(const Scope& scope, const Queue& queue) {
  return fmt::format("no adminacl of {} or above it names {} or one of their groups",
                     scope.sees(queue) ? queue.path() : "its queue", in_quotes(scope.member()));
}

std::string only_operators_undo(std::string_view deed) {
  return fmt::format("an operator {}, and only an operator can undo that", deed);
}

}  // namespace

std::optional<CommandRole> role_over(const Scope& scope, const Queue& queue) {
  if (scope.is_everything()) return CommandRole::Operator;
  return scope.covers(queue.path()) ? std::optional(CommandRole::QueueAdmin) : std::nullopt;
}

std::optional<CommandRole> role_over(const Scope& scope, const App& app) {
  if (app.queue == nullptr) return std::nullopt;
  if (const std::optional<CommandRole> role = role_over(scope, *app.queue)) return role;
  return owns_every_pod(scope, app) ? std::optional(CommandRole::Owner) : std::nullopt;
}

bool is_theirs_to_release(const Scope& scope, const App& app) {
  return app.hold && app.hold->role == CommandRole::Owner &&
         (app.hold->user == scope.member() || scope.owns(*app.spec));
}

bool may_undo(const Scope& scope, CommandRole role, const Shared<Directive>& directive) {
  return !directive || (directive->role <= role && (role != CommandRole::Owner || directive->user == scope.member()));
}

std::string why_forbidden(const Scope& scope, CommandKind kind, const Queue& queue) {
  const std::optional<CommandRole> role = role_over(scope, queue);
  if (!role) return not_an_admin(scope, queue);
  if (kind == CommandKind::Resume && !may_undo(scope, *role, queue.pause)) {
    return only_operators_undo("paused " + queue.path());
  }
  return "";
}

std::string why_forbidden(const Scope& scope, CommandKind kind, const App& app) {
  if (kind == CommandKind::Release && is_theirs_to_release(scope, app)) return "";
  const std::optional<CommandRole> role = role_over(scope, app);
  if (!role) return fmt::format("not all pods of {} are yours, and {}", app.spec->id, not_an_admin(scope, *app.queue));
  if (kind == CommandKind::Release && !may_undo(scope, *role, app.hold)) {
    return is_an_operators(app.hold)
               ? only_operators_undo("held " + app.spec->id)
               : fmt::format("someone else held {}; an admin of its queue can undo that", app.spec->id);
  }
  if (kind != CommandKind::Top && kind != CommandKind::Move) return "";
  if (role == CommandRole::Owner) {
    return fmt::format("the owner of an application may only hold, release and cancel it, and {}",
                       not_an_admin(scope, *app.queue));
  }
  if (kind == CommandKind::Top || role == CommandRole::Operator) return "";
  if (is_an_operators(app.move)) return only_operators_undo("moved " + app.spec->id);
  return is_an_operators(app.top) ? only_operators_undo("put " + app.spec->id + " first") : "";
}

std::string why_top_is_forbidden(const Scope& scope, const App& app) {
  if (scope.is_everything()) return "";
  for (const auto& [id, other] : app.queue->apps) {
    if (other != &app && is_an_operators(other->top) && !other->pending_by_shape.empty()) {
      return only_operators_undo("put " + other->spec->id + " first");
    }
  }
  return "";
}

std::string why_move_is_forbidden(const Scope& scope, const App& app, const Queue& destination) {
  if (scope.is_everything()) return "";
  if (!scope.covers(destination.path())) return not_an_admin(scope, destination);
  for (const Queue* left = app.queue; !is_within(destination, *left); left = left->parent) {
    if (is_an_operators(left->pause) && pause_applies(*left, app)) return only_operators_undo("paused " + left->path());
  }
  return "";
}

}  // namespace rota
