#include "replay/audit/transition.h"

#include <concepts>

#include "engine/model/check.h"

namespace rota::audit {
namespace {

// Once a pod has ended, its application may have expired.
Subject subject_in(const App* app, const PodSpec* pod) {
  if (app == nullptr) return {.pod = pod};
  return {app->id, app->spec->id, app->queue_path, app->spec->user, pod};
}

std::optional<Transition> pod_transition(const State& state, const PodMoved& move) {
  const Pod* const pod = state.find_pod(move.pod);
  ROTA_CHECK(pod != nullptr, "an event moves a pod that does not exist");
  if (pod->is_foreign()) return std::nullopt;
  const Node* const node = move.node != NodeId::None ? state.find_node(move.node) : pod->node;
  return Transition{.subject = subject_in(pod->app, &pod->spec),
                    .from = name_of(pod->state),
                    .to = name_of(move.to),
                    .reason = describe(move.cause, move.detail),
                    .node = node != nullptr ? std::string_view(node->name()) : std::string_view(),
                    .pod = pod,
                    .move = &move};
}

}  // namespace

Subject subject_of(const State& state, Seq seq, const Event& event) {
  return std::visit(
      [&]<typename Kind>(const Kind& each) -> Subject {
        if constexpr (std::same_as<Kind, AppSubmitted>) {
          return {AppId{seq}, each.spec->id, each.queue, each.spec->user};
        } else if constexpr (std::same_as<Kind, PodAdded>) {
          return subject_in(state.find_app(each.app), &each.spec);
        } else if constexpr (std::same_as<Kind, ForeignPodAdded>) {
          return {.pod = &each.spec};
        } else if constexpr (requires { each.app; }) {
          return subject_in(state.find_app(each.app), nullptr);
        } else if constexpr (requires { each.pod; }) {
          const Pod* const pod = state.find_pod(each.pod);
          return pod != nullptr ? subject_in(state.find_app(pod->app_id), &pod->spec) : Subject{};
        } else {
          return {};
        }
      },
      event);
}

std::optional<Transition> transition_of(const State& state, Seq seq, const Event& event) {
  if (const auto* move = std::get_if<PodMoved>(&event)) return pod_transition(state, *move);
  if (const auto* move = std::get_if<AppMoved>(&event)) {
    const App* const app = state.find_app(move->app);
    ROTA_CHECK(app != nullptr, "an event moves an application that does not exist");
    return Transition{subject_in(app, nullptr), name_of(app->state), name_of(move->to), move->reason};
  }
  if (const auto* added = std::get_if<PodAdded>(&event)) {
    return Transition{subject_of(state, seq, event), {}, name_of(PodState::Pending), std::string(reason_for(*added))};
  }
  if (const auto* added = std::get_if<AppSubmitted>(&event)) {
    return Transition{subject_of(state, seq, event), {}, name_of(AppState::New), std::string(reason_for(*added))};
  }
  return std::nullopt;
}

std::string_view reason_for(const AppSubmitted& submitted) {
  return submitted.spec->gang ? "submitted as a gang" : "submitted";
}

std::string_view reason_for(const PodAdded& added) {
  if (added.returns) return "taken in again, since its node is back";
  return added.spec.placeholder ? "taken in as a placeholder" : "taken in";
}

}  // namespace rota::audit
