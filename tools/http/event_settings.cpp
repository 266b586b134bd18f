#include "tools/http/event_settings.h"

#include "engine/objects/text.h"

namespace rota {

EventSettings event_settings_of(const Configuration& config) {
  const auto read = [&](std::string_view key, std::uint64_t least, std::uint64_t& setting) {
    const auto value = parse_integer<std::uint32_t>(config.extra.get(key));
    if (value && *value >= least) setting = *value;
  };
  EventSettings settings{.enabled = parse_boolean(config.extra.get("event.trackingEnabled")).value_or(true)};
  read("event.ringBufferCapacity", 1, settings.capacity);
  read("event.RESTResponseSize", 1, settings.batch_size);
  read("event.maxStreams", 0, settings.max_streams);
  read("event.maxStreamsPerHost", 0, settings.max_streams_per_host);
  return settings;
}

}  // namespace rota
