#include "replay/views/pods.h"

#include <algorithm>

#include "engine/objects/json_writer.h"
#include "engine/queues/directives.h"
#include "replay/views/held_devices.h"
#include "replay/views/interruption.h"
#include "replay/views/pod_ends.h"
#include "replay/views/units.h"
#include "replay/views/views.h"
#include "replay/views/waiting_since.h"

namespace rota {
namespace {

bool is_static(const Pod& pod) {
  return std::ranges::any_of(*pod.spec.owners, [](const Owner& owner) { return owner.kind == "Node"; });
}

void write_tags(JsonWriter& json, const Pod& pod, bool with_labels) {
  const auto created = std::chrono::floor<std::chrono::seconds>(pod.spec.created.time_since_epoch());
  json.key("allocationTags").begin_object().field("creationTime", std::to_string(created.count()));
  if (pod.is_foreign()) json.field("foreign", is_static(pod) ? "static" : "default");
  if (with_labels) {
    for (const Label& label : pod.spec.labels) json.field("kubernetes.io/label/" + label.key, label.value);
  }
  json.field("kubernetes.io/meta/namespace", pod.spec.name_space).field("kubernetes.io/meta/podName", pod.spec.name);
  json.end_object();
}

void write_devices_if_any(JsonWriter& json, const Pod& pod) {
  if (const std::vector<HeldDevices> devices = devices_of(pod); !devices.empty())
    write_devices(json.key("devices"), devices);
}

void begin_pod(JsonWriter& json, const Pod& pod, bool with_labels) {
  json.begin_object().field("allocationKey", pod.spec.uid);
  write_tags(json, pod, with_labels);
  json.field_if_set("resource", pod.request()).field("priority", std::to_string(pod.priority()));
}

// The cluster's clock may be ahead of ours, or a pod may have no creation time.
Time requested(const Pod& pod) {
  return pod.spec.created == Time() ? pod.taken_in : std::min(pod.spec.created, pod.taken_in);
}

void write_clock(JsonWriter& json, const Pod& pod) {
  if (pod.state == PodState::Pending) json.field("waitingSince", unix_nanoseconds(waiting_since(pod)));
  write_run_time(json, pod.run_time());
  const RunTime& own = pod.spec.run_time;
  if (pod.bound && own.has_limit()) json.field("limitTime", unix_nanoseconds(*pod.bound + own.limit));
}

// A member's pod may have joined an application that is not theirs to see.
void begin_own_pod(JsonWriter& json, const Pod& pod, GroupView& groups) {
  const bool sees_app = groups.scope().sees(*pod.app);
  begin_pod(json, pod, /*with_labels=*/sees_app);
  if (sees_app) json.field("applicationId", pod.app->spec->id).field("instance", static_cast<Seq>(pod.app_id));
  json.field("requestTime", unix_nanoseconds(requested(pod)))
      .field_if_set("placeholder", pod.spec.placeholder)
      .field_if_set("taskGroupName", pod.spec.task_group)
      .field_if_set("originator", pod.is_originator())
      .field_if_set("podUser", pod.spec.user);
  groups.write_membership(json, pod);
  write_end(json, *pod.end);
  write_clock(json, pod);
}

void write_pod(JsonWriter& json, const Pod& pod, WaitingView& waiting, GroupView& groups) {
  const AppSpec& app = *pod.app->spec;
  json.begin_object().field("id", qualified_name(pod.spec)).field("uid", pod.spec.uid);
  if (waiting.scope().sees(*pod.app)) {
    json.field("application", app.id).field("instance", static_cast<Seq>(pod.app_id));
    json.field("queue", pod.app->queue_path).field_if_set("knownAs", app.known_as);
  }
  json.field("namespace", pod.spec.name_space)
      .field("user", pod.spec.user.empty() ? app.user : pod.spec.user)
      .field("state", name_of(pod.state))
      .field("resource", pod.request())
      .field("priority", pod.priority())
      .field("requestTime", unix_nanoseconds(requested(pod)))
      .field_if_set("placeholder", pod.spec.placeholder)
      .field_if_set("taskGroupName", pod.spec.task_group)
      .field_if_set("originator", pod.is_originator())
      .field_if_set("overdue", pod.overdue)
      .field_if_set("podUser", pod.spec.user);
  groups.write_membership(json, pod);
  write_end(json, *pod.end);
  write_clock(json, pod);
  if (pod.node != nullptr)
    json.field("node", pod.node->name()).field("allocationTime", unix_nanoseconds(pod.allocated));
  if (pod.reserved_node != nullptr) json.field("reservedNode", pod.reserved_node->name());
  if (const WaitingView::Entry* why = waiting.of(pod)) json.key("waiting").raw(why->json);
  write_devices_if_any(json, pod);
  json.end_object();
}

}  // namespace

void write_run_time(JsonWriter& json, const RunTime& time) {
  if (time.has_limit()) json.key("limitSeconds").raw(exact_seconds(time.limit));
  if (time.has_prediction()) json.key("predictedSeconds").raw(exact_seconds(time.prediction));
}

void write_allocation(JsonWriter& json, const Pod& pod, GroupView& groups) {
  begin_own_pod(json, pod, groups);
  json.field("nodeId", pod.node->name())
      .field("allocationTime", unix_nanoseconds(pod.allocated))
      .field_if_set("allocationDelay",
                    unix_nanoseconds(pod.allocated) - unix_nanoseconds(std::min(requested(pod), pod.allocated)))
      .field_if_set("placeholderUsed", pod.took_placeholder)
      .field_if_set("preempted", pod.is_victim())
      .field_if_set("overdue", pod.overdue);
  write_devices_if_any(json, pod);
  json.end_object();
}

void write_foreign_allocation(JsonWriter& json, const Pod& pod) {
  begin_pod(json, pod, /*with_labels=*/true);
  json.field("nodeId", pod.node->name())
      .field("allocationTime", unix_nanoseconds(requested(pod)))
      .field_if_set("preemptable", !is_static(pod));
  write_devices_if_any(json, pod);
  json.end_object();
}

void write_request(JsonWriter& json, const Pod& pod, WaitingView& waiting, GroupView& groups) {
  begin_own_pod(json, pod, groups);
  json.field_if_set("requiredNodeId", pod.spec.required_node);
  if (pod.reserved_node != nullptr) json.field("reservedNodeId", pod.reserved_node->name());
  if (const WaitingView::Entry* why = waiting.of(pod)) {
    const WaitReason reason = why->waiting->obstacle->reason;
    json.field_if_set("schedulingAttempted",
                      reason != WaitReason::MaxApplications && pod.app->queue != nullptr && !is_suspended(*pod.app))
        .field_if_set("triggeredScaleUp", reason == WaitReason::NoNodeFits)
        .field_if_set("triggeredPreemption", reason == WaitReason::Preempting);
    json.key("allocationLog").begin_array().begin_object().field("message", why->message);
    json.field("lastOccurrence", unix_nanoseconds(why->waiting->since)).field("count", 1).end_object().end_array();
    json.key("waiting").raw(why->json);
  }
  json.end_object();
}

std::string pods_json(const State& state, const Viewer& viewer) {
  WaitingView waiting(state, viewer.scope);
  GroupView groups(state, viewer.scope);
  return json_array([&](JsonWriter& json) {
    for (const Pod* pod : state.pods_in_log_order()) {
      allow_interruption();
      if (pod->app != nullptr && viewer.scope.sees(*pod)) write_pod(json, *pod, waiting, groups);
    }
  });
}

}  // namespace rota
