#include "engine/config/settings.h"

#include <fmt/core.h>

#include <set>

#include "engine/config/device_resources.h"
#include "engine/model/check.h"
#include "engine/objects/text.h"

namespace rota {
namespace {

std::optional<std::string> as_text(std::string_view text) { return std::string(text); }

std::optional<std::int64_t> as_count(std::string_view text) {
  const std::optional<std::int64_t> count = parse_integer<std::int64_t>(text);
  return count >= 0 ? count : std::nullopt;
}

template <std::uint32_t kLeast>
std::optional<std::uint32_t> as_size(std::string_view text) {
  const std::optional<std::uint32_t> size = parse_integer<std::uint32_t>(text);
  return size >= kLeast ? size : std::nullopt;
}

std::optional<Duration> as_timeout(std::string_view text) {
  const std::optional<Duration> duration = parse_duration(text);
  return duration > Duration::zero() ? duration : std::nullopt;
}

std::optional<Duration> as_length(std::string_view text) {
  const std::optional<Duration> duration = parse_duration(text);
  return duration >= Duration::zero() && duration <= std::chrono::days(365) ? duration : std::nullopt;
}

// The node is always the narrowest level, so it may be listed last.
std::optional<std::vector<std::string>> as_levels(std::string_view text) {
  constexpr std::size_t kMostLevels = 8;
  std::vector<std::string> levels;
  for (const std::string_view piece : split(text, ',')) {
    const std::string_view label = trimmed(piece);
    const bool is_misplaced = !levels.empty() && levels.back() == kHostnameLabel;
    if (label.empty() || !is_made_of(label, "-_./") || is_misplaced || std::ranges::count(levels, label) > 0)
      return std::nullopt;
    levels.emplace_back(label);
  }
  return levels.size() <= kMostLevels ? std::optional(std::move(levels)) : std::nullopt;
}

std::optional<std::string> as_log_level(std::string_view text) {
  return is_one_of(lower_case(text), {"debug", "info", "warn", "error", "-1", "0", "1", "2"}) ? as_text(text)
                                                                                              : std::nullopt;
}

class SettingsReader {
 public:
  SettingsReader(const Labels& keys, std::vector<std::string>& warnings) : keys_(keys), warnings_(warnings) {}

  // Unset if the setting is absent, empty or unusable.
  template <typename Value>
  std::optional<Value> read(std::string_view key, std::optional<Value> (*parse)(std::string_view)) {
    obeyed_.insert(key);
    const std::string_view text = keys_.get(key);
    if (text.empty()) return std::nullopt;
    std::optional<Value> value = parse(text);
    if (!value)
      warnings_.push_back(fmt::format("the setting {} cannot be {}, so its default applies", key, in_quotes(text)));
    return value;
  }

  template <typename Value>
  void read(std::string_view key, std::optional<Value> (*parse)(std::string_view), Value& field) {
    field = read(key, parse).value_or(field);
  }

  // For a setting whose parser throws InputError with "KEY:LINE: cause".
  template <typename Value>
  std::optional<Value> read_yaml(std::string_view key, Value (*parse)(std::string_view, std::string_view)) {
    const std::optional<std::string> text = read(key, as_text);
    try {
      if (text) return parse(*text, key);
    } catch (const InputError& error) {
      warnings_.push_back(fmt::format("the setting {}; so its default applies", error.what()));
    }
    return std::nullopt;
  }

  void warn_of_the_rest() {
    for (const Label& entry : keys_) {
      if (!obeyed_.contains(entry.key))
        warnings_.push_back(fmt::format("the setting {} has no effect in Rota", in_quotes(entry.key)));
    }
  }

 private:
  const Labels& keys_;
  std::vector<std::string>& warnings_;
  std::set<std::string_view> obeyed_;
};

// The daemon, the REST API and the webhook take these from the configuration's other keys themselves.
void check_settings_of_adapters(SettingsReader& reader) {
  reader.read("log.level", as_log_level);
  for (const char* const key :
       {"kubernetes.qps", "kubernetes.burst", "event.ringBufferCapacity", "event.RESTResponseSize"}) {
    reader.read(key, as_size<1>);
  }
  for (const char* const key : {"event.maxStreams", "event.maxStreamsPerHost"}) reader.read(key, as_size<0>);
  for (const char* const key : {"event.trackingEnabled", "admissionController.accessControl.bypassAuth",
                                "admissionController.accessControl.trustControllers"}) {
    reader.read(key, parse_boolean);
  }
  for (const char* const key :
       {"service.policyGroup", "admissionController.filtering.processNamespaces",
        "admissionController.filtering.bypassNamespaces", "admissionController.filtering.labelNamespaces",
        "admissionController.filtering.noLabelNamespaces", "admissionController.accessControl.systemUsers",
        "admissionController.accessControl.externalUsers", "admissionController.accessControl.externalGroups",
        "admissionController.webHook.amServiceName"}) {
    reader.read(key, as_text);
  }
}

}  // namespace

Settings read_settings(const Labels& keys, std::vector<std::string>& warnings) {
  Settings settings;
  SettingsReader reader(keys, warnings);
  reader.read("service.clusterId", as_text, settings.cluster_id);
  reader.read("service.enableConfigHotRefresh", parse_boolean, settings.hot_refresh);
  reader.read("service.disableGangScheduling", parse_boolean, settings.gangs_disabled);
  settings.stated_hold_time = reader.read("service.gangHoldTime", as_length);
  reader.read("service.topologyLevels", as_levels, settings.topology_levels);
  settings.stated_device_resources = reader.read_yaml("service.deviceResources", parse_device_resources);
  reader.read("service.placeholderImage", as_text, settings.placeholder_image);
  reader.read("service.placeholderRunAsUser", as_count, settings.placeholder_user);
  reader.read("service.placeholderRunAsGroup", as_count, settings.placeholder_group);
  reader.read("service.placeholderFsGroup", as_count, settings.placeholder_fs_group);
  reader.read("service.volumeBindTimeout", as_timeout, settings.volume_bind_timeout);
  // YuniKorn's documentation has the first spelling and its source the second, which therefore wins.
  reader.read("service.instanceTypeNodeLabelKey", as_text, settings.instance_type_label);
  reader.read("service.nodeInstanceTypeNodeLabelKey", as_text, settings.instance_type_label);
  reader.read("admissionController.filtering.generateUniqueAppId", parse_boolean, settings.unique_app_ids);
  check_settings_of_adapters(reader);
  reader.warn_of_the_rest();
  return settings;
}

}  // namespace rota
