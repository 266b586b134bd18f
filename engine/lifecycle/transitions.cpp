#include "engine/lifecycle/transitions.h"

#include <algorithm>

#include "engine/lifecycle/claim_releases.h"
#include "engine/lifecycle/outcome.h"
#include "engine/projector/summary.h"
#include "engine/queues/headroom.h"

namespace rota {
namespace {

constexpr Duration kExpiry = std::chrono::hours(72);
constexpr Duration kFirstRetryDelay = std::chrono::seconds(1);
// Each retry is logged, so the delay must get long: 2^11 seconds is about half an hour.
constexpr std::int32_t kMostDoublings = 11;

bool is_forming_anew(const App& app) { return app.gang.phase == GangPhase::Gathering && app.gang.has_formed_anew; }

// To the kubelet, a pod that Rota deletes merely dies of a signal.
Shared<PodEnd> end_to_log(const Pod& pod, const PodMoved& move) {
  if (pod.is_foreign() || pod.spec.placeholder || move.to == PodState::Lost) return {};
  if (is_live(move.to)) return move.to == PodState::Terminating ? move.end : Shared<PodEnd>();
  if (pod.doom) return Shared(PodEnd{std::string(name_of(pod.doom->cause)), move.end->exit_code});
  return move.end ? move.end : pod.end;
}

}  // namespace

void Transitions::move(const Pod& pod, PodMoved move) {
  const App* app = pod.app;
  const bool confirms_bind = move.to == PodState::Bound && move.cause == Cause::BindConfirmed;
  move.pod = pod.id;
  move.end = end_to_log(pod, move);
  order_claim_releases(journal_, pod, move.to);
  journal_.record(std::move(move));
  settle_();
  if (confirms_bind && !pod.spec.placeholder) {
    post_event(journal_, pod, "Scheduled", "Binding",
               "Assigned " + qualified_name(pod.spec) + " to " + pod.node->name());
  }
  if (app != nullptr) follow_pods(*app);
}

void Transitions::send_back(const Pod& pod, Cause cause, const std::string& detail) {
  const Duration delay = kFirstRetryDelay * (1 << std::min(pod.refusals, kMostDoublings));
  const char* reason = cause == Cause::VolumeBindFailed ? "PodVolumesBindFailure" : "PodBindFailure";
  post_warning(journal_, pod, reason, "Binding", describe(cause, detail));
  move(pod, {.to = PodState::Pending, .cause = cause, .detail = detail, .retry_at = journal_.now() + delay});
}

void Transitions::reject(const Pod& pod, Cause cause, const std::string& detail) {
  post_warning(journal_, pod, "ApplicationFailed", "Scheduling", describe(cause, detail));
  move(pod, {.to = PodState::Rejected, .cause = cause, .detail = detail});
}

void Transitions::doom(const Pod& pod, Doom doom) {
  if (pod.doom || pod.state == PodState::Terminating) return;
  const Cause cause = doom.cause;
  std::string detail = doom.beneficiary_name.empty() ? "" : "for " + doom.beneficiary_name;
  if (cause == Cause::TimeLimit) detail = format_duration(pod.spec.run_time.limit) + " from its bind";
  if (cause == Cause::Cancelled) detail = "by " + pod.app->cancellation->user;
  journal_.record(PodDoomed{pod.id, Shared(std::move(doom))});
  if (is_holding(pod.state)) move(pod, {.to = PodState::Terminating, .cause = cause, .detail = std::move(detail)});
}

void Transitions::doom_placeholders(const App& app, Cause cause) {
  if (app.placeholders.live() == 0) return;
  for (const auto& [id, pod] : app.pods) {
    if (pod->spec.placeholder) doom(*pod, {.cause = cause});
  }
}

void Transitions::move(const App& app, AppState to, std::string reason) {
  AppMoved event{.app = app.id, .to = to, .reason = std::move(reason)};
  const bool ends = is_finished(to);
  if (to == AppState::Completing) event.deadline = journal_.now() + completing_timeout_;
  if (ends) {
    event.deadline = journal_.now() + kExpiry;
    event.outcome = outcome_of(app, to);
    event.reason += remarks_on(app, *event.outcome);
  }
  journal_.record(std::move(event));
  if (ends && app.started) {
    journal_.perform(Notice{Severity::Info, summary_line(app, journal_.state().config->settings.cluster_id)});
  }
}

void Transitions::expire(AppId app) { journal_.record(AppMoved{app, AppState::Expired, "kept for 72 hours"}); }

void Transitions::welcome_pod(const App& app) {
  if (app.state != AppState::Completing) return;
  const bool runs_on = app.has_run && !is_forming_anew(app) && !find_shortfall(app, {});
  move(app, runs_on ? AppState::Running : AppState::Accepted, "a new pod arrived");
}

void Transitions::follow_pods(const App& app) {
  while (take_next_step(app)) {
  }
}

bool Transitions::take_next_step(const App& app) {
  using enum AppState;
  const auto step = [&](bool due, AppState to, const char* reason) {
    if (due) move(app, to, reason);
    return due;
  };
  const bool idle = app.real.live() == 0;
  const bool holding = app.real.holding() > 0;
  switch (app.state) {
    case Accepted:
      return step(holding, Starting, "first pod allocated") || step(idle, Completing, "no pod is left");
    case Starting:
      return step(app.real.in(PodState::Running) > 0, Running, "first pod running") ||
             step(idle, Completing, "no pod is left") || step(!holding, Accepted, "no pod holds a node");
    case Running:
      return step(idle, Completing, "no pod is left") ||
             step(!holding && is_forming_anew(app), Accepted, "its gang forms anew");
    case Completing:
      return step(app.pods.empty() && app.deadline <= journal_.now(), Completed, "no new pod came");
    case Resuming:
      return step(holding, Starting, "first pod allocated") ||
             step(app.placeholders.live() == 0, Accepted, "its placeholders are gone");
    case Failing:
      return step(app.pods.empty(), Failed, "its placeholders are gone");
    case New:
    case Completed:
    case Failed:
    case Rejected:
    case Expired:
      break;
  }
  return false;
}

void post_event(Journal& journal, const Pod& pod, std::string reason, std::string action, std::string note) {
  journal.perform(PostEvent{reference_to(pod), false, std::move(reason), std::move(action), std::move(note)});
}

void post_warning(Journal& journal, const Pod& pod, std::string reason, std::string action, std::string note) {
  journal.perform(PostEvent{reference_to(pod), true, std::move(reason), std::move(action), std::move(note)});
}

}  // namespace rota
