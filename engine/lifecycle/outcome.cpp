#include "engine/lifecycle/outcome.h"

#include <fmt/core.h>

#include <algorithm>

namespace rota {
namespace {

std::string preemptions_in_words(const App& app) {
  std::string text =
      fmt::format("; it lost {} pod{} to preemption", app.pods_preempted, app.pods_preempted == 1 ? "" : "s");
  if (app.preemptors.empty()) return text;
  const PreemptorTally& last = app.preemptors.back();
  text += app.preemptors.size() > 1 ? ", the last " : ", ";
  return text + (last.app.empty() ? "for a quota" : "for " + last.app);
}

Outcome outcome_of_pods(const App& app) {
  if (app.originator_owns_all && app.originator_end) {
    if (app.originator_end == PodState::Succeeded) return Outcome::Succeeded;
    return app.originator_end == PodState::Deleted ? Outcome::Cancelled : Outcome::Failed;
  }
  if (std::ranges::any_of(app.losses, [](const Losses& each) { return each.failed > 0; })) return Outcome::Failed;
  return app.losses.empty() ? Outcome::Succeeded : Outcome::Cancelled;
}

bool has_stopped_a_pod(const App& app) {
  return std::ranges::any_of(app.losses, [](const Losses& each) { return each.deleted > 0; }) ||
         std::ranges::any_of(app.ends, [](const EndTally& each) { return each.end.exit_code == 0; });
}

}  // namespace

Outcome outcome_of(const App& app, AppState end) {
  if (end == AppState::Rejected) return Outcome::Rejected;
  if (end == AppState::Failed) return Outcome::Failed;
  if (!app.started) return Outcome::NeverStarted;
  const Outcome of_pods = outcome_of_pods(app);
  if (app.cancellation && of_pods == Outcome::Cancelled) return of_pods;
  // A driver stops and deletes its executors whether or not its job has succeeded.
  return app.only_executors && (of_pods != Outcome::Failed || has_stopped_a_pod(app)) ? Outcome::Unknown : of_pods;
}

std::string remarks_on(const App& app, Outcome outcome) {
  std::string text = app.pods_preempted > 0 ? preemptions_in_words(app) : "";
  if (outcome == Outcome::Unknown) text += "; it had only Spark executors, so how its driver ended is not known";
  return text;
}

}  // namespace rota
