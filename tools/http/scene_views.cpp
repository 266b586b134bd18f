#include "tools/http/scene_views.h"

#include <algorithm>

#include "engine/objects/json_writer.h"
#include "engine/objects/text.h"
#include "replay/views/app_filters.h"
#include "replay/views/directives.h"
#include "replay/views/history.h"
#include "replay/views/partition.h"
#include "replay/views/units.h"
#include "replay/views/views.h"
#include "replay/views/waits.h"
#include "tools/http/config_view.h"

namespace rota {

std::string_view rota_version() { return ROTA_VERSION; }

std::string clusters_json(const Scene& scene) {
  return json_array([&](JsonWriter& json) {
    json.begin_object().field("startTime", unix_nanoseconds(scene.daemon_started));
    json.key("rmBuildInformation").begin_array().begin_object();
    json.field("buildDate", ROTA_BUILD_DATE).field("buildVersion", rota_version()).field("product", "Rota");
    json.field("rmId", scene.state.config->settings.cluster_id).end_object().end_array();
    json.field("partition", kPartitionName).field("clusterName", "kubernetes").end_object();
  });
}

std::string state_dump_json(const Scene& scene) {
  const State& state = scene.state;
  return json_object([&](JsonWriter& json) {
    json.field("timestamp", unix_nanoseconds(scene.now));
    json.key("partitions").raw(partitions_json(state));
    json.key("applications").raw(apps_json(state));
    json.key("appHistory").raw(app_history_json(state, scene.now));
    json.key("nodes").begin_array().begin_object().field("partitionName", kPartitionName);
    json.key("nodesInfo").raw(nodes_json(state)).end_object().end_array();
    json.key("clusterInfo").raw(clusters_json(scene));
    json.key("containerHistory").raw(container_history_json(state, scene.now));
    json.key("queues").begin_array().raw(queues_json(state)).end_array();
    json.field("logLevel", lower_case(state.config->extra.find("log.level").value_or("info")));
    json.key("config").raw(config_json(*state.config));
    json.key("placementRules").begin_array().begin_object().field("partition", kPartitionName);
    json.key("rules").raw(placement_rules_json(state)).end_object().end_array();
    json.key("counts").raw(counts_json(state, scene.log_id));
  });
}

std::string overview_json(const Scene& scene) {
  const State& state = scene.state;
  WaitCounts waiting;
  for (const auto& [id, app] : state.apps) waiting.add(waits_of(app));
  // A refusal quotes the configuration.
  const bool may_quote = scene.scope.is_everything() || state.config_refusal.empty();
  return json_object([&](JsonWriter& json) {
    json.field("time", format_time(scene.now)).field("observing", state.scheduler.observing);
    json.field_if_set("configRefusal", may_quote ? state.config_refusal : "an operator can see why");
    json.key("counts").raw(counts_json(state, scene.log_id));
    json.key("history").raw(history_json(state, scene.now));
    json.key("partitions").raw(partitions_json(state));
    json.key("fragmentation").raw(fragmentation_json(state));
    json.key("gpus").raw(gpus_json(state));
    json.begin_object("waiting");
    for (const auto& [reason, pods] : waiting.by_reason) json.field(reason, pods);
    json.end_object().field("waitingPods", waiting.pods).field("waitingPlaceholders", waiting.placeholders);
    json.field("failed", AppList(state, state_filter("Failed")).size());
    json.field("heldApplications",
               std::ranges::count_if(state.apps, [](const auto& entry) { return bool(entry.second.hold); }));
    write_pauses(json, state, scene.scope);
  });
}

}  // namespace rota
