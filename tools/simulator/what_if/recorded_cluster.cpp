#include "tools/simulator/what_if/recorded_cluster.h"

#include <utility>

#include "engine/objects/metadata_keys.h"
#include "tools/simulator/what_if/rebuilt_objects.h"

namespace rota::what_if {

void RecordedCluster::start_from(const State& base) {
  if (base.config) note_config(*base.config);
  for (const auto& [name, node] : base.nodes_by_name) note_node(node->spec, /*is_new=*/true);
  for (const auto& [id, app] : base.apps) {
    if (!app.pods.empty()) note_namespace(*app.spec);
  }
}

void RecordedCluster::note_config(const Configuration& config) {
  devices_.configure(config);
  timeline_.put(rebuild_config_map(config, home_namespace_));
}

void RecordedCluster::note_node(const NodeSpec& node, bool is_new) {
  if (timeline_.is_past_window()) return;
  const bool was_played = !is_new && !nodes_.leaves_out(node.name);
  nodes_.note(node);
  if (!nodes_.leaves_out(node.name)) {
    timeline_.add_all(devices_.follow(node));
    timeline_.put(rebuild_node(node));
  } else if (was_played) {
    timeline_.add_all(devices_.remove_node(node.name));
    timeline_.add(Remove{Kind::Node, "", node.name});
  }
}

void RecordedCluster::note_node_removal(const std::string& name) {
  if (!nodes_.leaves_out(name)) timeline_.add(Remove{Kind::Node, "", name});
  timeline_.add_all(devices_.remove_node(name));
  nodes_.forget(name);
}

void RecordedCluster::note_namespace(const std::string& name, const std::string& parent_queue,
                                     const QueueQuota& quota) {
  NamespaceObject object = rebuild_namespace(name, parent_queue, quota);
  const Labels& annotations = object.meta.annotations;
  if (std::exchange(namespaces_[name], annotations) != annotations) timeline_.put(std::move(object));
}

void RecordedCluster::note_namespace(const AppSpec& app) {
  note_namespace(app.name_space, app.parent_queue, *app.namespace_quota);
}

// Between a namespace's applications, the log shows its annotations only in the leaf that follows them.
void RecordedCluster::note_quota(const State& state, const QueueConfig& leaf) {
  const Queue* before = state.find_queue(leaf.path);
  if (before == nullptr) return;
  const std::string& name = leaf.quota_namespace.empty() ? before->config->quota_namespace : leaf.quota_namespace;
  if (const auto known = namespaces_.find(name); known != namespaces_.end()) {
    note_namespace(name, std::string(known->second.get(keys::kParentQueue)), *leaf.namespace_quota);
  }
}

}  // namespace rota::what_if
