#include "engine/config/device_resources.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/config/section.h"
#include "engine/objects/text.h"

namespace rota {
namespace {

std::string read_device_name(const Section& field, bool needs_domain) {
  const std::string& name = field.text();
  const std::vector<std::string_view> parts = split(name, '/');
  const bool is_whole = parts.size() <= 2 && std::ranges::count(parts, "") == 0 && is_made_of(name, "-_./");
  if (field && (!is_whole || (needs_domain && parts.size() != 2))) {
    field.fail(fmt::format("{} is {}, but must be {}", field.key(), in_quotes(name),
                           needs_domain ? "DOMAIN/NAME" : "a name of letters, digits and -_./"));
  }
  return name;
}

DeviceResource read_device_resource(const Section& entry) {
  entry.allow_keys({"resource", "modelLabel", "deviceClass", "modelAttribute"});
  if (!entry["resource"]) entry.fail("an entry has no resource");
  if (entry["modelAttribute"] && !entry["deviceClass"]) entry.fail("a modelAttribute needs a deviceClass");
  return {.resource = read_device_name(entry["resource"], /*needs_domain=*/true),
          .model_label = read_device_name(entry["modelLabel"], /*needs_domain=*/false),
          .device_class = read_device_name(entry["deviceClass"], /*needs_domain=*/false),
          .model_attribute = read_device_name(entry["modelAttribute"], /*needs_domain=*/false)};
}

}  // namespace

DeviceResources parse_device_resources(std::string_view text, std::string_view name) {
  constexpr std::size_t kMostEntries = 64;
  DeviceResources read;
  std::vector<std::string> warnings;
  const std::vector<YamlNode> documents = parse_yaml(text, name, {.max_alias_bytes = std::size_t{1} << 20U});
  if (documents.size() != 1) fail_at(name, 1, "it must be one list, which may be []");
  for (const Section& entry : Section(documents.front(), name, warnings).items()) {
    if (read.entries.size() == kMostEntries) entry.fail(fmt::format("it has more than {} entries", kMostEntries));
    read.entries.push_back(read_device_resource(entry));
  }
  return read;
}

}  // namespace rota
