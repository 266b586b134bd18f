#pragma once

#include <string>
#include <string_view>

#include "engine/queues/scope.h"

namespace rota {

// In place of a sentence that may quote another's pod.
inline constexpr std::string_view kNotUnderstood = "it asks for something that Rota does not support";

// The engine logs sentences that name other work: for whom a pod was preempted, which holder it passed, which member a
// gang lost. This gives what was logged about one application as a member may read it. Those who see everything get it
// unchanged. Where a member may know the other party, a view names it in a field of its own.
class Discretion {
 public:
  // `scope` must outlive it. Of `app` it reads the spec, the queue and `is_shared`.
  Discretion(const Scope& scope, const AppRecord& app);

  PodMoved cleaned(PodMoved move) const;
  AppMoved cleaned(AppMoved move) const;
  Shared<Doom> cleaned(const Shared<Doom>& doom) const;
  Shared<Obstacle> cleaned(const Shared<Obstacle>& obstacle) const;

  // For text that may name the application's own pods and no others, such as the reasons of GangMoved and GangBroken.
  // It is `otherwise` if some of those pods are not the member's to see.
  std::string about_own_pods(std::string_view text, std::string_view otherwise = {}) const;

  // The path, or else that of its nearest ancestor that may be shown.
  std::string_view queue(std::string_view path) const;

 private:
  std::string detail_of(const PodMoved& move) const;

  const Scope& scope_;
  bool sees_app_;
  bool sees_every_pod_;
  std::string leaf_;  // Empty unless it sees the application.
};

// Whether the scope may know who paused the queue, and why: the pause bears on its own work or subtrees.
bool is_concerned_by(const Scope& scope, const Queue& paused);

}  // namespace rota
