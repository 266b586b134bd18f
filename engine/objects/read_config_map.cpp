#include "engine/objects/metadata_keys.h"
#include "engine/objects/readers.h"

namespace rota {
namespace {

constexpr std::size_t kLongestChangeCause = 1024;

bool owns_data(const JsonField& fields) {
  bool owns = false;
  for (const char* part : {"f:data", "f:binaryData"}) {
    fields[part].for_each_entry([&](std::string_view key, const JsonField&) { owns = owns || key != "."; });
  }
  return owns;
}

// Times have whole seconds, so two managers may tie.
std::string last_manager_of_data(const JsonField& entries) {
  std::string_view manager;
  std::optional<Time> latest;
  entries.for_each_item([&](const JsonField& entry) {
    const std::optional<Time> time = entry["time"].time();
    if (!time || time < latest || !owns_data(entry["fieldsV1"])) return;
    const std::string_view name = entry["manager"].text();
    manager = time == latest && name != manager ? "" : name;
    latest = time;
  });
  return std::string(manager);
}

std::string_view cut_between_characters(std::string_view text, std::size_t most) {
  if (text.size() <= most) return text;
  while (most > 0 && (static_cast<unsigned char>(text[most]) & 0xc0U) == 0x80U) --most;
  return text.substr(0, most);
}

}  // namespace

void read_config_map(const JsonField& object, ConfigMapObject& map) {
  map.data = object["data"].text_map();
  map.binary_data = object["binaryData"].text_map();
  const JsonField metadata = object["metadata"];
  map.change_cause = cut_between_characters(metadata["annotations"][keys::kChangeCause].text(), kLongestChangeCause);
  map.manager = last_manager_of_data(metadata["managedFields"]);
}

}  // namespace rota
