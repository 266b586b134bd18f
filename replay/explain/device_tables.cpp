#include "replay/explain/device_tables.h"

#include <fmt/format.h>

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

}  // namespace rota::audit
