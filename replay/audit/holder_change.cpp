#include "replay/audit/holder_change.h"

#include <fmt/core.h>

#include "replay/views/holders.h"

namespace rota::audit {
namespace {

Shared<Holder> if_seen(const Shared<Holder>& holder, const State& state, const Scope& scope) {
  if (scope.is_everything() || !holder) return holder;
  const Pod* const pod = state.find_pod(holder->pod);
  return pod != nullptr && scope.sees(*pod) && scope.sees(*pod->app) ? holder : Shared<Holder>();
}

}  // namespace

bool is_same_holder(const Holder& one, const Holder& other) { return one.app == other.app && one.rank == other.rank; }

std::optional<HolderChange> holder_change_of(const State& state, const Event& event, const Scope& scope) {
  using enum HolderChange::Type;
  const auto went = [&](const Queue& leaf, std::string reason) -> std::optional<HolderChange> {
    if (!if_seen(leaf.holder, state, scope)) return std::nullopt;
    return HolderChange{Went, leaf.path(), leaf.holder, {}, std::move(reason)};
  };
  if (const auto* move = std::get_if<PodMoved>(&event)) {
    const Pod* const pod = state.find_pod(move->pod);
    const Queue* const leaf = pod != nullptr && pod->app != nullptr ? pod->app->queue : nullptr;
    if (leaf == nullptr || leaf->holder->pod != pod->id) return std::nullopt;
    return went(*leaf, fmt::format("its pod is {}", name_of(move->to)));
  }
  if (const auto* command = std::get_if<CommandGiven>(&event)) {
    const App* const app = command->kind == CommandKind::Move ? state.find_app(command->app) : nullptr;
    const Queue* const leaf = app != nullptr ? leaf_held_by(*app) : nullptr;
    return leaf != nullptr ? went(*leaf, "its application was moved") : std::nullopt;
  }
  const auto* set = std::get_if<HolderSet>(&event);
  const Queue* const leaf = set != nullptr ? state.find_queue(set->queue) : nullptr;
  if (leaf == nullptr || leaf->holder == set->holder) return std::nullopt;
  if (!if_seen(set->holder, state, scope)) {
    return went(*leaf, set->holder ? "other work took its place" : "it no longer qualifies");
  }
  HolderChange change{Came, leaf->path(), if_seen(leaf->holder, state, scope), set->holder};
  if (change.before) change.type = is_same_holder(*change.before, *change.after) ? Changed : Replaced;
  return change;
}

}  // namespace rota::audit
