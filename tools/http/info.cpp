#include "tools/http/info.h"

#include <vector>

#include "engine/objects/json_writer.h"
#include "tools/http/scene_views.h"

namespace rota {
namespace {

void add_faults(JsonWriter& json, std::vector<HealthFact> facts, const Scope& scope) {
  std::erase_if(facts, [](const HealthFact& fact) { return fact.fault.empty(); });
  if (facts.empty()) return;
  json.key("faults").begin_array();
  for (const HealthFact& fact : facts) {
    // A server's own words may name anything.
    const std::string message = scope.is_everything() ? fact.fault : "This check fails";
    json.begin_object().field("check", fact.name).field("message", message).end_object();
  }
  json.end_array();
}

}  // namespace

std::string info_json(const ApiOptions& options, const LogSource& source, const Scope& scope) {
  const LogInfo log = source.reader().info();
  return json_object([&](JsonWriter& json) {
    json.field("version", rota_version()).field("ready", options.is_ready());
    json.field("source", source.own ? "daemon" : "view");
    json.field("now", format_time(options.now())).field("logId", log.id).field("format", log.format);
    json.field("baseSeq", log.base_seq).field("lastSeq", log.last_seq).field("headHash", log.head_hash);
    if (log.first_time) json.field("firstTime", format_time(*log.first_time));
    if (log.last_time) json.field("lastTime", format_time(*log.last_time));
    if (options.replica != nullptr) {
      const ReplicaStatus::Reading replica = options.replica->read();
      json.key("replica").begin_object().field("url", options.replica->url()).field("shippedSeq", replica.shipped);
      json.field("lagSeconds", std::chrono::duration<double>(replica.lag).count()).end_object();
    }
    add_faults(json, options.health(), scope);
  });
}

}  // namespace rota
