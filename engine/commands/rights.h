#pragma once

#include <optional>
#include <string>

#include "engine/queues/scope.h"

// Who may give which command. `scope` is that of someone who may give commands at all: everything for an operator.

namespace rota {

// Unset if they may give no command about it.
std::optional<CommandRole> role_over(const Scope& scope, const Queue& queue);
std::optional<CommandRole> role_over(const Scope& scope, const App& app);

// An owner's hold also stops the pods of others that come later. So whoever gave it may always end it, and so may the
// application's user.
bool is_theirs_to_release(const Scope& scope, const App& app);

// Whether they may end or replace what is in force, which may be nothing.
bool may_undo(const Scope& scope, CommandRole role, const Shared<Directive>& directive);

// A sentence, or empty if they may. The application must be unfinished. Neither walks more than its pods, so a Top and
// a Move can still be forbidden for what they would do to others' commands.
std::string why_forbidden(const Scope& scope, CommandKind kind, const Queue& queue);
std::string why_forbidden(const Scope& scope, CommandKind kind, const App& app);

// The rest of those two checks.
std::string why_top_is_forbidden(const Scope& scope, const App& app);
std::string why_move_is_forbidden(const Scope& scope, const App& app, const Queue& destination);

}  // namespace rota
