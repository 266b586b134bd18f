#include "engine/lifecycle/admission.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/lifecycle/time_limits.h"
#include "engine/objects/namespace_policy.h"
#include "engine/objects/pod_metadata.h"
#include "engine/objects/task_groups.h"
#include "engine/objects/work_names.h"
#include "engine/projector/all_apps.h"
#include "engine/queues/limits.h"

namespace rota {

// The unlabelled pods of a namespace have nothing to do with each other, so the first does not name them all.
std::string name_for_people(std::string_view id, const Metadata& first_pod) {
  const std::vector<std::string_view> known = work_names(first_pod.labels, *first_pod.owners);
  if (known.empty() || known.front() == id || id == generated_app_id(first_pod.name_space, false)) return "";
  return std::string(known.front());
}

std::string why_gang_never_fits(const State& state, const Resources& total, const Placement& placement) {
  for (std::string_view path = placement.queue; !path.empty(); path = parent_path(path)) {
    const auto planned = std::ranges::find(placement.to_define, path, &QueueConfig::path);
    const Resources& max =
        planned != placement.to_define.end() ? planned->quota.max : state.find_queue(path)->quota().max;
    if (const std::optional<std::string_view> resource = total.first_over(max, {})) {
      return fmt::format("the gang needs {} {}, but the maximum of {} is {}",
                         format_amount(*resource, total.get(*resource)), *resource, path,
                         format_amount(*resource, max.get(*resource)));
    }
  }
  return "";
}

std::string why_gang_never_fits(const State& state, const GangSpec& gang, const Placement& placement) {
  Resources total;
  for (const TaskGroup& group : gang.groups) total.add(group.min_resource, group.min_member);
  return why_gang_never_fits(state, total, placement);
}

AppDraft draft_app(const PodObject& first, const PodObject* placeholder, const Settings& settings) {
  PodIdentity identity = identify(first, settings.unique_app_ids);
  UserInfo user = user_of(first);
  AppDraft draft{.spec = {.id = std::move(identity.app_id),
                          .name_space = first.meta.name_space,
                          .user = std::move(user.user),
                          .groups = std::move(user.groups),
                          .requested_queue = std::move(identity.queue),
                          .originator_uid = identity.placeholder ? "" : first.meta.uid,
                          .originator_name = identity.placeholder ? "" : first.meta.name,
                          .submitted = first.meta.created,
                          .is_vouched = user.is_vouched},
                 .problem = std::move(user.problem)};
  if (placeholder != nullptr && !placeholder->meta.owners->empty()) {
    draft.spec.originator_uid = placeholder->meta.owners->front().uid;
    draft.spec.originator_name = placeholder->meta.owners->front().name;
    draft.spec.name_space = placeholder->meta.name_space;
  }
  draft.spec.known_as = name_for_people(draft.spec.id, first.meta);
  if (settings.gangs_disabled) return draft;
  GangDeclaration declared = gang_of(first);
  if (!declared.gang && placeholder != nullptr) declared = gang_of(*placeholder);
  draft.spec.gang = declared.gang;
  draft.gang_warnings = std::move(declared.warnings);
  if (!declared.error.empty()) draft.gang_warnings.push_back(declared.error + "; scheduled without a gang");
  return draft;
}

Admission::Result Admission::admit(AppDraft draft, bool already_running, const PodReference& first_pod) {
  const State& state = journal_.state();
  AppSpec& spec = draft.spec;
  if (spec.submitted == Time() || spec.submitted > journal_.now()) spec.submitted = journal_.now();
  if (const auto* name_space = catalog_.find<NamespaceObject>(spec.name_space)) {
    NamespacePolicy policy = policy_of(*name_space);
    spec.parent_queue = std::move(policy.parent_queue);
    spec.namespace_quota = policy.quota;
  }
  for (std::string& warning : draft.gang_warnings) {
    journal_.perform(PostEvent{first_pod, true, "GangScheduling", "TaskGroupsError", std::move(warning)});
  }

  if (draft.awaits_group && draft.problem.empty()) {
    return {state.find_app(AppId{journal_.record(AppSubmitted{.spec = Shared(std::move(spec))})})};
  }
  Placement placement = place(draft, already_running);
  if (placement.queue.empty()) {
    const std::shared_ptr<const App> earlier = recall_app(state, spec.id);
    if (earlier && earlier->state == AppState::Rejected) return {earlier.get(), std::move(placement.reason), earlier};
    const App* app = state.find_app(AppId{journal_.record(AppSubmitted{.spec = Shared(std::move(spec))})});
    transitions_.move(*app, AppState::Rejected, placement.reason);
    return {app, std::move(placement.reason)};
  }

  for (QueueConfig& config : placement.to_define) journal_.record(QueueDefined{Shared(std::move(config))});
  std::string group = choose_group(*state.find_queue(placement.queue), spec.groups);
  const AppId id{journal_.record(AppSubmitted{Shared(std::move(spec)), std::move(placement.queue), std::move(group)})};
  const App* app = state.find_app(id);
  transitions_.move(*app, AppState::Accepted, std::move(placement.reason));
  return {app};
}

void Admission::place_late(const App& app, const std::string& queue, bool already_running) {
  const State& state = journal_.state();
  AppDraft draft{*app.spec};
  if (draft.spec.requested_queue.empty()) draft.spec.requested_queue = queue;
  Placement placement = place(draft, already_running);
  if (placement.queue.empty()) {
    while (!app.pods.empty()) transitions_.reject(*app.pods.begin()->second, Cause::AppRejected, placement.reason);
    return transitions_.move(app, AppState::Rejected, std::move(placement.reason));
  }
  for (QueueConfig& config : placement.to_define) journal_.record(QueueDefined{Shared(std::move(config))});
  const Queue& leaf = *state.find_queue(placement.queue);
  journal_.record(AppPlaced{app.id, leaf.path(), choose_group(leaf, app.spec->groups)});
  transitions_.move(app, AppState::Accepted, std::move(placement.reason));
  reset_run_times(journal_, app);
  for (const auto& [id, pod] : std::map(app.pods)) {
    const std::string refusal = already_running ? "" : grant_anew(state, *pod, leaf).refusal;
    if (!refusal.empty()) transitions_.reject(*pod, Cause::TimeLimit, refusal);
  }
  transitions_.follow_pods(app);
}

Placement Admission::place(const AppDraft& draft, bool already_running) {
  const State& state = journal_.state();
  if (!draft.problem.empty() && !already_running) return {.reason = draft.problem};
  if (!rules_) rules_.emplace(state.config->partition);
  Placement placement = rules_->place(state, draft.spec, already_running);
  if (placement.queue.empty() || !draft.spec.gang || already_running) return placement;
  std::string refusal = why_gang_never_fits(state, *draft.spec.gang, placement);
  return refusal.empty() ? std::move(placement) : Placement{.reason = std::move(refusal)};
}

}  // namespace rota
