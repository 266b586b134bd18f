#pragma once

#include <string>

#include "engine/model/objects.h"
#include "engine/projector/state.h"

// Kubernetes objects that the scheduler will read as it read those that the log describes.

namespace rota::what_if {

NodeObject rebuild_node(const NodeSpec& node);
NamespaceObject rebuild_namespace(const std::string& name, const std::string& parent_queue, const QueueQuota& quota);
ConfigMapObject rebuild_config_map(const Configuration& config, const std::string& home_namespace);
// The class that the placeholders of `first_pod`'s gang will name.
PriorityClassObject rebuild_priority_class(const Pod& first_pod);
// Any of an application's pods may come to be its first, so each says all that the application needs. It has no node
// and no claims, and a UID that the built-in cluster will not hand out.
PodObject rebuild_pod(const Pod& pod, const std::string& scheduler_name);

// Without what Rota has worked out about its devices.
Shared<PodShape> stated_shape_of(const Pod& pod);

// Has the object state the limit, if it was the pod's own. A queue's comes from the configuration that is played.
void state_limit(PodObject& object, const RunTime& time);

}  // namespace rota::what_if
