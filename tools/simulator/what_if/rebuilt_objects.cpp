#include "tools/simulator/what_if/rebuilt_objects.h"

#include <fmt/core.h>

#include "engine/config/configuration_reader.h"
#include "engine/objects/json_writer.h"
#include "engine/objects/membership.h"
#include "engine/objects/metadata_keys.h"

namespace rota::what_if {
namespace {

std::string new_uid(const std::string& recorded) { return "recorded-" + recorded; }

void add_if_set(std::vector<Label>& entries, std::string_view key, std::string value) {
  if (!value.empty()) entries.push_back({std::string(key), std::move(value)});
}

std::string quantities_json(const Resources& limit) {
  if (limit.empty()) return "";
  return json_object([&limit](JsonWriter& json) {
    limit.for_each([&json](std::string_view name, Amount amount) {
      json.field(name == kVcore ? "cpu" : name, format_amount(name, amount));
    });
  });
}

// A user without groups is given one of the same name, and then any name is legal.
std::string user_json(const AppSpec& app) {
  return json_object([&app](JsonWriter& json) {
    json.field("user", app.user);
    if (app.groups != std::vector{app.user}) json.key("groups").array(app.groups);
  });
}

// Format 1 did not log which pods came with task groups, and any of an application's first may be the one that counts.
Shared<GangSpec> gang_declared_by(const Pod& pod) {
  if (pod.spec.other_gang) return pod.spec.other_gang;
  const AppSpec& app = *pod.app->spec;
  const bool declares = pod.spec.declares_gang || pod.spec.uid == app.originator_uid || !pod.app->started;
  return declares ? app.gang : Shared<GangSpec>();
}

Labels annotations_of(const Pod& pod) {
  const AppSpec& app = *pod.app->spec;
  const Labels declared = gang_declared_by(pod)->annotations;
  std::vector<Label> entries(declared.begin(), declared.end());
  add_if_set(entries, keys::kAppId, app.id);
  add_if_set(entries, keys::kQueue, app.requested_queue);
  add_if_set(entries, keys::kUserInfo,
             pod.spec.user.empty() ? user_json(app) : user_json({.user = pod.spec.user, .groups = {pod.spec.user}}));
  add_if_set(entries, keys::kTaskGroupName, pod.spec.task_group);
  add_if_set(entries, keys::kAllowPreemption, pod.spec.spared ? "false" : "true");
  return Labels(std::move(entries));
}

std::string parameters_of(const GangTimeout& timeout) {
  return fmt::format("placeholderTimeoutInSeconds={} gangSchedulingStyle={}",
                     std::chrono::ceil<std::chrono::seconds>(timeout.length).count(), timeout.hard ? "Hard" : "Soft");
}

// Gives the object, which has the pod's labels, the rest of what makes the scheduler read the same membership.
void state_membership(PodObject& object, const Pod& pod) {
  const Membership& membership = *pod.spec.membership;
  Metadata& meta = object.meta;
  // A leader that is no member joins its workers' application only by an object of which the log knows nothing yet.
  if (!led_worker_set(meta).empty())
    meta.labels = meta.labels.merged_with({{std::string(keys::kAppId), pod.app->spec->id}});
  if (!pod.spec.membership) return;

  object.group_reference = membership.claim;
  std::vector<Label> entries;
  constexpr std::string_view kNamedSet = "group ";
  if (membership.set.starts_with(kNamedSet))
    add_if_set(entries, keys::kSetName, membership.set.substr(kNamedSet.size()));
  add_if_set(entries, keys::kVolcanoTask, membership.task);
  if (const std::optional<GangTimeout>& timeout = membership.claim->timeout) {
    add_if_set(entries, keys::kGangParameters, parameters_of(*timeout));
  }
  const TopologyRequest& request = *membership.topology;
  add_if_set(entries, keys::kRequiredTopology, request.required);
  add_if_set(entries, keys::kPreferredTopology, request.preferred);
  add_if_set(entries, keys::kSliceTopology, request.slice_level);
  if (request.slice_size > 0) add_if_set(entries, keys::kSliceSize, std::to_string(request.slice_size));
  if (request.unsupported.ends_with(keys::kSliceConstraints)) add_if_set(entries, keys::kSliceConstraints, "[]");
  meta.annotations = meta.annotations.merged_with(Labels(std::move(entries)));
}

// A DeviceClass may serve them.
Shared<PodDevices> plain_requests_of(const PodShape& shape) {
  PodDevices devices;
  for (const auto& [name, amount] : shape.request.extended()) {
    if (name.find('/') == std::string::npos) continue;
    devices.extended.push_back(
        {.container_name = "main", .resource = name, .count = static_cast<std::int64_t>(amount)});
  }
  return devices.extended.empty() ? Shared<PodDevices>() : Shared(std::move(devices));
}

}  // namespace

Shared<PodShape> stated_shape_of(const Pod& pod) {
  if (!pod.needs().devices) return pod.shape->spec;
  PodShape shape = pod.needs();
  shape.request -= std::exchange(shape.devices, {})->counted;
  return Shared(std::move(shape));
}

NodeObject rebuild_node(const NodeSpec& node) {
  return {.meta = {.name = node.name, .labels = node.labels},
          .taints = node.taints,
          .cordoned = node.cordoned,
          .allocatable = node.counted ? node.allocatable - *node.counted : node.allocatable,
          .features = node.features};
}

NamespaceObject rebuild_namespace(const std::string& name, const std::string& parent_queue, const QueueQuota& quota) {
  std::vector<Label> entries;
  add_if_set(entries, keys::kParentQueue, parent_queue);
  add_if_set(entries, keys::kNamespaceQuota, quantities_json(quota.max));
  add_if_set(entries, keys::kNamespaceGuaranteed, quantities_json(quota.guaranteed));
  add_if_set(entries, keys::kNamespaceMaxApps,
             quota.max_applications > 0 ? std::to_string(quota.max_applications) : "");
  return {{.name = name, .annotations = Labels(std::move(entries))}};
}

ConfigMapObject rebuild_config_map(const Configuration& config, const std::string& home_namespace) {
  const std::string_view group = config.extra.get("service.policyGroup");
  return {.meta = {.name = std::string(kConfigsConfigMap), .name_space = home_namespace},
          .data = config.extra.merged_with({{fmt::format("{}.yaml", group.empty() ? "queues" : group), config.text}})};
}

PriorityClassObject rebuild_priority_class(const Pod& first_pod) {
  const Labels annotations{{std::string(keys::kAllowPreemption), first_pod.spec.spared ? "false" : "true"}};
  return {.meta = {.name = first_pod.app->spec->gang->priority_class, .annotations = annotations},
          .value = first_pod.priority(),
          .may_preempt = first_pod.needs().may_preempt};
}

void state_limit(PodObject& object, const RunTime& time) {
  if (!time.stated) return;
  if (time.enforced) {
    const Labels limit{{std::string(keys::kTimeLimit), format_duration(time.limit)}};
    object.meta.annotations = object.meta.annotations.merged_with(limit);
  } else {
    object.deadline = time.limit;
  }
}

PodObject rebuild_pod(const Pod& pod, const std::string& scheduler_name) {
  const PodSpec& spec = pod.spec;
  PodObject object{
      .meta = {.name = spec.name, .name_space = spec.name_space, .uid = new_uid(spec.uid), .labels = spec.labels},
      .scheduler_name = pod.is_foreign() ? "not-" + scheduler_name : scheduler_name,
      .shape = stated_shape_of(pod),
      .required_node = spec.required_node,
      .restarts_always = spec.run_time.restarts_always,
      .grace = spec.grace};
  object.devices = plain_requests_of(*object.shape);
  if (!spec.owners->empty()) {
    std::vector<Owner> owners = *spec.owners;
    for (Owner& owner : owners) owner.uid = new_uid(owner.uid);
    object.meta.owners = Shared(std::move(owners));
  }
  if (pod.is_foreign()) return object;
  object.meta.annotations = annotations_of(pod);
  // What runs cannot be moved again, so it asks for the queue that it was moved to.
  if (pod.app->move && pod.app->real.holding() > 0) {
    const Labels queue{{std::string(keys::kQueue), pod.app->queue_path}};
    Labels& place = spec.labels.find(keys::kQueue) ? object.meta.labels : object.meta.annotations;
    place = place.merged_with(queue);
  }
  state_limit(object, spec.run_time);
  state_membership(object, pod);
  if (pod.is_originator() || (spec.declares_gang && !spec.other_gang)) {
    object.priority_class = pod.app->spec->gang->priority_class;
  }
  return object;
}

}  // namespace rota::what_if
