#include "replay/audit/device_tables.h"

#include <fmt/format.h>

#include "replay/views/gpus.h"
#include "replay/views/held_devices.h"

namespace rota::audit {

Table devices_table(const Story& story, Definitions& definitions, std::size_t limit) {
  Table table{.key = "devices",
              .title = "Devices",
              .columns = {"pod", "podInstance", "claim", "request", "driver", "pool", "devices", "count", "resource",
                          "model", "use"},
              .spare = {"request", "resource", "pool"},
              .only_in_json = {"podInstance", "driver"},
              .only_if_used = {"claim", "request", "pool", "devices", "resource", "model", "use"}};
  for (const auto& [id, pod] : story.pods()) {
    if (!pod.allocated || !story.shows(pod) || (story.focus() != PodId::None && id != story.focus())) continue;
    const Shared<PodShape> shape = definitions.shape(pod.shape);
    for (const HeldDevices& each : devices_of(*pod.device_plan, shape->request)) {
      const DeviceChoice first = each.first != nullptr ? *each.first : DeviceChoice();
      table.add({pod.name, static_cast<Seq>(id), each.claim, first.request, first.driver, first.pool,
                 fmt::to_string(fmt::join(each.names, ", ")), static_cast<std::int64_t>(each.count), each.resource,
                 each.model, each.use_in_words()},
                limit);
    }
  }
  return table;
}

Table gpus_table(const State& state) {
  Table table{.columns = {"resource", "model", "total", "free", "stranded", "strandedNodes", "smallestRequest",
                          "recommendation"},
              .sentences = {"recommendation"},
              .only_if_used = {"model", "recommendation"}};
  const auto whole = [](Amount amount) { return Cell(static_cast<std::int64_t>(amount)); };
  for (const GpuFigures& gpus : GpuView(state).figures()) {
    table.rows.push_back({gpus.resource, Cell(), whole(gpus.total), whole(gpus.free),
                          whole(gpus.stranded).in(gpus.stranded > 0 ? Tone::Warning : Tone::Plain), gpus.stranded_nodes,
                          gpus.smallest_request > 0 ? whole(gpus.smallest_request) : Cell(), gpus.recommendation});
    for (const GpuFigures::Model& model : gpus.models) {
      table.rows.push_back({gpus.resource, model.name, whole(model.total), whole(model.free), {}, {}, {}, {}});
    }
  }
  return table;
}

}  // namespace rota::audit
