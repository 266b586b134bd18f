#include "tools/http/event_settings.h"

#include <charconv>

#include "tools/http/call.h"

namespace rota {

EventSettings event_settings_of(const Configuration& config) {
  const auto read = [&](std::string_view key, std::uint64_t least, std::uint64_t& setting) {
    const std::string_view text = config.extra.get(key);
    std::uint32_t value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error == std::errc() && end == text.end() && value >= least) setting = value;
  };
  const std::string tracking = lower_case(config.extra.get("event.trackingEnabled"));
  EventSettings settings{.enabled = tracking != "false" && tracking != "f" && tracking != "0"};
  read("event.ringBufferCapacity", 1, settings.capacity);
  read("event.RESTResponseSize", 1, settings.batch_size);
  read("event.maxStreams", 0, settings.max_streams);
  read("event.maxStreamsPerHost", 0, settings.max_streams_per_host);
  return settings;
}

}  // namespace rota
