#include "tools/http/state_routes.h"

#include "engine/objects/json_writer.h"
#include "engine/objects/text.h"
#include "replay/views/accounts.h"
#include "replay/views/history.h"
#include "replay/views/nodes.h"
#include "replay/views/partition.h"
#include "replay/views/queues.h"
#include "replay/views/shares.h"
#include "replay/views/units.h"
#include "replay/views/views.h"
#include "tools/http/config_view.h"
#include "tools/http/lookups.h"
#include "tools/http/scene_views.h"

namespace rota {
namespace {

template <std::string (*View)(const State&)>
HttpResponse of_state(const Call& /*call*/, const Scene& scene) {
  return json_response(View(scene.state));
}

template <std::string (*View)(const State&, const Viewer&)>
HttpResponse for_viewer(const Call& call, const Scene& scene) {
  return json_response(View(scene.state, viewer_of(call)));
}

template <std::string (*View)(const State&, Time)>
HttpResponse up_to_now(const Call& /*call*/, const Scene& scene) {
  return json_response(View(scene.state, scene.now));
}

template <std::string (*View)(const Scene&)>
HttpResponse of_scene(const Call& /*call*/, const Scene& scene) {
  return json_response(View(scene));
}

HttpResponse counts(const Call& /*call*/, const Scene& scene) {
  return json_response(counts_json(scene.state, scene.log_id));
}

HttpResponse config(const Call& call, const Scene& scene) {
  const Configuration& in_force = *scene.state.config;
  if (call.request().header("accept") == "application/json") return json_response(config_json(in_force));
  return {.content_type = "application/x-yaml; charset=UTF-8", .body = config_yaml(in_force)};
}

HttpResponse queue(const Call& call, const Scene& scene) {
  return json_response(
      queue_json(scene.state, named_queue(call, scene), call.query().contains("subtree"), viewer_of(call)));
}

HttpResponse node(const Call& call, const Scene& scene) {
  const Node* found = scene.state.find_node(call.part("node"));
  if (found == nullptr) throw HttpError(404, "Node not found");
  return json_response(node_json(scene.state, *found, scene.scope));
}

HttpResponse app(const Call& call, const Scene& scene) {
  return json_response(app_json(scene.state, *named_app(call, scene), viewer_of(call), AppDetail::Whole));
}

HttpResponse all_apps(const Call& call, const Scene& scene) {
  if (call.text("queue").empty()) return json_response(apps_json(scene.state, viewer_of(call)));
  const std::string path = queue_path_from(call.text("queue"));
  return json_response(
      apps_json(scene.state, viewer_of(call), [&](const AppBrief& each) { return each.queue_path == path; }));
}

HttpResponse apps_of_queue(const Call& call, const Scene& scene) {
  const Queue* leaf = &named_queue(call, scene);
  if (call.has_part("state") && lower_case(call.part("state")) != "active") {
    throw HttpError(400, "Only following application states are allowed: active");
  }
  const AppFilter active = active_filter(call);
  return json_response(apps_json(scene.state, viewer_of(call), [&](const AppBrief& each) {
    return each.whole != nullptr && each.whole->queue == leaf && active(each);
  }));
}

HttpResponse apps_by_state(const Call& call, const Scene& scene) {
  const std::string state = lower_case(call.part("state"));
  if (state == "active") return json_response(apps_json(scene.state, viewer_of(call), active_filter(call)));
  if (state != "rejected" && state != "completed") {
    throw HttpError(400, "Only following application states are allowed: active, rejected, completed");
  }
  return json_response(apps_json(scene.state, viewer_of(call), [rejected = state == "rejected"](const AppBrief& each) {
    return is_finished(each.state) && (each.state == AppState::Rejected) == rejected;
  }));
}

template <LimitScope Kind>
HttpResponse accounts(const Call& /*call*/, const Scene& scene) {
  return json_response(accounts_json(scene.state, Kind, scene.scope));
}

// A name that the cluster uses is found even if no limit could name it.
template <LimitScope Kind>
HttpResponse account(const Call& call, const Scene& scene) {
  const std::string_view name = call.part("name");
  if (std::optional<std::string> found = account_json(scene.state, Kind, name, scene.scope))
    return json_response(std::move(*found));
  const std::string kind(name_of(Kind));
  if (!is_account_name(Kind, name)) throw HttpError(400, "Invalid " + lower_case(kind) + " name");
  throw HttpError(404, kind + " not found");
}

HttpResponse shares(const Call& call, const Scene& scene) {
  SpenderFilter filter;
  if (!call.text("queue").empty()) filter.queue = queue_path_from(call.text("queue"));
  if (!call.text("user").empty()) filter.user = call.text("user");
  return json_response(shares_json(scene.state, scene.now, scene.scope, filter));
}

constexpr StateRouteRow kRoutes[] = {
    {"/ws/v1/apps", all_apps, kOpenToMembers},
    {"/ws/v1/clusters", of_scene<clusters_json>, kOpenToMembers},
    {"/ws/v1/config", config},
    {"/ws/v1/history/apps", up_to_now<app_history_json>, kOpenToMembers},
    {"/ws/v1/history/containers", up_to_now<container_history_json>, kOpenToMembers},
    {"/ws/v1/partitions", of_state<partitions_json>, kOpenToMembers},
    {"/ws/v1/partition/:partition/application/:application", app, kOpenToMembers},
    {"/ws/v1/partition/:partition/applications/:state", apps_by_state, kOpenToMembers},
    {"/ws/v1/partition/:partition/node/:node", node, kOpenToMembers},
    {"/ws/v1/partition/:partition/nodes", for_viewer<nodes_json>, kOpenToMembers},
    {"/ws/v1/partition/:partition/placementrules", of_state<placement_rules_json>},
    {"/ws/v1/partition/:partition/queue/:queue", queue, kOpenToMembers},
    {"/ws/v1/partition/:partition/queue/:queue/application/:application", app, kOpenToMembers},
    {"/ws/v1/partition/:partition/queue/:queue/applications", apps_of_queue, kOpenToMembers},
    {"/ws/v1/partition/:partition/queue/:queue/applications/:state", apps_of_queue, kOpenToMembers},
    {"/ws/v1/partition/:partition/queues", for_viewer<queues_json>, kOpenToMembers},
    {"/ws/v1/partition/:partition/usage/group/:name", account<LimitScope::Group>},
    {"/ws/v1/partition/:partition/usage/groups", accounts<LimitScope::Group>},
    {"/ws/v1/partition/:partition/usage/user/:name", account<LimitScope::User>, kOpenToMembers},
    {"/ws/v1/partition/:partition/usage/users", accounts<LimitScope::User>, kOpenToMembers},
    {"/ws/v1/scheduler/node-utilizations", of_state<node_utilizations_json>, kOpenToMembers},
    {"/debug/fullstatedump", of_scene<state_dump_json>},
    {"/rota/v1/counts", counts, kOpenToMembers},
    {"/rota/v1/nodes", of_state<brief_nodes_json>, kOpenToMembers},
    {"/rota/v1/overview", of_scene<overview_json>, kOpenToMembers},
    {"/rota/v1/pods", for_viewer<pods_json>, kOpenToMembers},
    {"/rota/v1/shares", shares, kOpenToMembers},
};

}  // namespace

std::span<const StateRouteRow> state_routes() { return kRoutes; }

}  // namespace rota
