#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/queues/scope.h"

namespace rota::audit {

// The application that an event is about, and the pod if it is about one. The pointers and views are valid until the
// event is applied.
struct Subject {
  AppId instance{};  // None if it is about no application.
  std::string_view application;
  std::string_view queue;
  std::string_view user;
  const PodSpec* pod = nullptr;
};

// The application may have expired, once its pod has ended.
Subject subject_in(const State& state, AppId app, const PodSpec* pod);
// `state` is the one just before the event.
Subject subject_of(const State& state, Seq seq, const Event& event);

// An application or one of our pods changes its state.
struct Transition {
  Subject subject;
  std::string_view from;  // Empty for the first.
  std::string_view to;
  std::string reason;
  std::string_view node;     // The one that the pod gets, has or leaves.
  const Pod* pod = nullptr;  // Null for a pod's first, as is `move`.
  const PodMoved* move = nullptr;
  std::optional<Time> waiting_since;  // On a pod's first, if the log met it late.
  Shared<Doom> preemption;
  const PodGroup* group = nullptr;

  std::string_view kind() const { return subject.pod ? "pod" : "application"; }
  std::string id() const { return subject.pod ? qualified_name(*subject.pod) : std::string(subject.application); }
};

// Unset for any other event. `state` is the one just before the event.
std::optional<Transition> transition_of(const State& state, Seq seq, const Event& event);

// Returns whether the scope sees the transition of that event, and if so takes out the names that it does not see.
bool fit_to_scope(Transition& transition, const State& state, const Event& event, const Scope& scope);

// The reasons for the two first transitions, which log none.
std::string_view reason_for(const AppSubmitted& submitted);
std::string_view reason_for(const PodAdded& added);

}  // namespace rota::audit
