#include "engine/projector/summary.h"

#include <fmt/format.h>

#include <algorithm>

namespace rota {
namespace {

Resources in_seconds(const Resources& milliseconds) {
  Resources seconds;
  milliseconds.for_each([&seconds](std::string_view name, Amount amount) { seconds.set(name, amount / 1000); });
  return seconds;
}

std::string tracked_resource(const App& app, UsageKind kind) {
  std::vector<std::string> entries;
  for (const UsageEntry& entry : app.usage) {
    if (entry.kind != kind) continue;
    resource_seconds(entry).for_each([&](std::string_view name, Amount amount) {
      entries.push_back(fmt::format("{}:{}={}", entry.instance_type, name, amount));
    });
  }
  std::ranges::sort(entries);
  return fmt::format("TrackedResource{{{}}}", fmt::join(entries, ","));
}

std::int64_t unix_milliseconds(Time time) { return time.time_since_epoch().count(); }

}  // namespace

Resources resource_seconds(const App& app, UsageKind kind) {
  Resources milliseconds;
  for (const UsageEntry& entry : app.usage) {
    if (entry.kind == kind) milliseconds += entry.milliseconds;
  }
  return in_seconds(milliseconds);
}

Resources resource_seconds(const UsageEntry& entry) { return in_seconds(entry.milliseconds); }

std::string summary_line(const App& app, std::string_view cluster_id) {
  return fmt::format(
      "YK_APP_SUMMARY: {{ApplicationID: {}, SubmissionTime: {}, StartTime: {}, FinishTime: {}, User: {}, Queue: {}, "
      "State: {}, RmID: {}, ResourceUsage: {}, PreemptedResource: {}, PlaceholderResource: {}}}",
      app.spec->id, unix_milliseconds(app.spec->submitted), unix_milliseconds(app.started.value()),
      unix_milliseconds(app.finished.value()), app.spec->user, app.queue_path, name_of(app.state), cluster_id,
      tracked_resource(app, UsageKind::Work), tracked_resource(app, UsageKind::Preempted),
      tracked_resource(app, UsageKind::Placeholder));
}

}  // namespace rota
