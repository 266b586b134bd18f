#include <algorithm>
#include <ranges>

#include "engine/projector/all_apps.h"
#include "engine/queues/directives.h"
#include "replay/chronicle/name_pattern.h"
#include "replay/listings/listing.h"
#include "replay/listings/listing_work.h"
#include "replay/views/held_devices.h"
#include "replay/views/pod_groups.h"
#include "replay/views/waiting.h"
#include "replay/views/waiting_since.h"

namespace rota::audit {
namespace {

Tone tone_of(PodState state) {
  if (state == PodState::Pending) return Tone::Warning;
  if (state == PodState::Terminating || state == PodState::Succeeded || state == PodState::Deleted) return Tone::Faint;
  return is_live(state) ? Tone::Good : Tone::Bad;
}

std::vector<Cell> pod_row(const Viewpoint& at, const App& app, const Pod& pod, GroupView& groups) {
  const auto if_seen = [&](const std::string& text) { return at.scope().sees(app) ? text : ""; };
  const bool is_there = is_live(pod.state);
  const Waiting* const waiting = pod.state == PodState::Pending ? find_waiting(app, pod.shape_id) : nullptr;
  const RunTime& run_time = is_there ? pod.run_time() : pod.spec.run_time;
  const Time created = waiting_since(pod.spec, pod.taken_in, /*returned=*/false);
  std::string why;
  if (waiting != nullptr) {
    // A pod group's sentence is the cause itself.
    const bool is_for_gang = waiting->obstacle->reason == WaitReason::Gang && pod.group == nullptr;
    why = is_for_gang ? cause_of_wait(at, app) : waiting_message(at.state, at.scope(), app, *waiting);
  }
  return {qualified_name(pod.spec),
          if_seen(app.spec->id),
          if_seen(app.spec->known_as),
          if_seen(app.queue_path),
          pod.spec.user.empty() ? app.spec->user : pod.spec.user,
          pod.spec.placeholder ? "placeholder" : "pod",
          Cell(pod.state).in(tone_of(pod.state)),
          pod.node != nullptr ? Cell(pod.node->name()) : Cell(),
          is_there ? Cell(pod.request()) : Cell(),
          created,
          at.age_of(created),
          if_any(run_time.limit),
          if_any(run_time.prediction),
          waiting != nullptr ? Cell(waiting->obstacle->reason).in(Tone::Warning) : Cell(),
          why,
          pod.group != nullptr ? qualified_name(*pod.group->spec) : "",
          pod.group != nullptr && is_there ? Cell(groups.is_extra(pod) ? "extra" : "member") : Cell(),
          describe_devices(devices_of(pod))};
}

// Tells which waiting placeholders stand for a pod that waits too, so that a gang is listed once.
class StandIns {
 public:
  // Ask about each pod at most once.
  bool has(const Pod& pod) {
    if (!pod.spec.placeholder || pod.state != PodState::Pending) return false;
    const auto [members, is_new] = members_.try_emplace(pod.app);
    if (is_new) count_members(*pod.app, members->second);
    return members->second[pod.spec.task_group]-- > 0;
  }

 private:
  using ByTaskGroup = std::map<std::string_view, std::int64_t>;

  static void count_members(const App& app, ByTaskGroup& members) {
    for (const Pod* pod : app.pods | std::views::values) {
      if (!pod->spec.placeholder && pod->state == PodState::Pending) ++members[pod->spec.task_group];
    }
  }

  std::unordered_map<const App*, ByTaskGroup> members_;
};

// A pod, with its application, which may have retired if the pod has ended.
struct ListedPod {
  const Pod* pod = nullptr;
  std::shared_ptr<const App> app;
};

std::vector<ListedPod> pods_in_scope(const Viewpoint& at) {
  std::vector<ListedPod> pods;
  std::unordered_map<AppId, std::shared_ptr<const App>> apps;
  for (const Pod* pod : at.state.pods_in_log_order()) {
    if (pod->is_foreign() || !(is_live(pod->state) || at.selection.has_finished)) continue;
    std::shared_ptr<const App>& app = apps[pod->app_id];
    if (!app) app = recall_app(at.state, pod->app_id);
    if (app && at.scope().sees(*app, pod->spec)) pods.push_back({pod, app});
  }
  return pods;
}

// Those of exactly that name come first, and then those that have it in theirs or in their application's.
void keep_named(std::vector<ListedPod>& pods, const Viewpoint& at) {
  const NamePattern pattern(at.selection.name);
  std::set<AppId> named_apps;
  bool is_known = false;
  WorkQuery query = query_for(at);
  query.wanted = [&](const FoundWork& work) {
    is_known = true;
    const bool has_name = work.pod == PodId::None || pattern.occurs_in(work.id) || pattern.occurs_in(work.known_as);
    if (has_name && !work.expired_at) named_apps.insert(work.instance);
    return false;
  };
  find_work(at.log, query);

  const bool has_namespace = at.selection.name.find('/') != std::string::npos;
  const auto name_of_pod = [&](const ListedPod& each) {
    return has_namespace ? qualified_name(each.pod->spec) : each.pod->spec.name;
  };
  std::erase_if(pods, [&](const ListedPod& each) {
    return !named_apps.contains(each.app->id) && !pattern.occurs_in(name_of_pod(each));
  });
  if (pods.empty() && !is_known) {
    fail_to_list("pod", at.selection.name, [&](NearMatches& matches) { offer_work_names(at, matches); });
  }
  if (pods.empty()) at.output.remark("the pods of that name have gone; 'rota explain' tells how they ended");
  std::ranges::stable_partition(pods, [&](const ListedPod& each) { return pattern.equals(name_of_pod(each)); });
}

bool has_wanted_state(const Selection& selection, const Pod& pod) {
  if (selection.takes_state(name_of(pod.state))) return true;
  return pod.state == PodState::Pending &&
         (selection.takes_state("waiting") || (selection.takes_state("held") && is_suspended(*pod.app)));
}

void add_pods(Table& table, const Viewpoint& at) {
  std::vector<ListedPod> pods = pods_in_scope(at);
  if (!at.selection.name.empty()) keep_named(pods, at);
  StandIns stand_ins;
  GroupView groups(at.state, at.scope());
  for (const auto& [pod, app] : pods) {
    if (!at.selection.takes(at.scope(), *app, pod->spec) || !has_wanted_state(at.selection, *pod)) continue;
    if (!at.selection.has_stand_ins && stand_ins.has(*pod)) continue;
    table.rows.push_back(pod_row(at, *app, *pod, groups));
  }
}

}  // namespace

Listing pod_listing() {
  std::vector<std::string_view> states(kNames<PodState>.begin(), kNames<PodState>.end());
  states.insert(states.end(), {"waiting", "held"});
  return {.plural = "pods",
          .columns = {.columns = {"pod", "application", "knownAs", "queue", "user", "kind", "state", "node", "request",
                                  "created", kAgeColumn, "limitSeconds", "predictedSeconds", "waitsOn", "why",
                                  "podGroup", "groupRole", "devices"},
                      .sentences = {"why", "devices"},
                      .spare = {"podGroup", "predictedSeconds", "request", kAgeColumn, "limitSeconds", "knownAs",
                                "application"},
                      .only_if_used = {"knownAs", "why", "podGroup", "groupRole", "devices"}},
          .wide_in_get = {"queue", "user", "kind", "created", "predictedSeconds", "why"},
          .wide_in_replay = {"knownAs", "queue", "user", "kind", "created", "why"},
          .states = std::move(states),
          .add_rows = add_pods};
}

}  // namespace rota::audit
