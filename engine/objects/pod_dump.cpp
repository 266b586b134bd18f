#include "engine/objects/pod_dump.h"

#include <fmt/core.h>

#include "engine/objects/readers.h"
#include "engine/objects/yaml.h"

namespace rota {
namespace {

std::vector<PodObject> read_dumped_pods(const JsonField& list) {
  if (!list.is_object() || !list["items"].is_array()) throw InputError("it has no list of items");
  RecentValues recent;
  return list["items"].list_of([&](const JsonField& item) {
    if (item["kind"].text("Pod") != "Pod") item["kind"].fail("is not Pod");
    PodObject pod = read_pod(item.as_root(), Source::Server, recent);
    if (pod.meta.uid.empty()) item.fail("has no UID");
    return pod;
  });
}

}  // namespace

std::vector<PodObject> parse_pod_dump(std::string_view text, std::string_view file_name) {
  // Plain JSON, however large, goes straight to its parser. The YAML reader takes every other way of saving a dump.
  std::string converted;
  if (!text.starts_with('{')) {
    const std::vector<YamlNode> documents = parse_yaml(text, file_name);
    text = converted = documents.size() == 1 ? to_json(documents.front()) : "null";
  }
  try {
    JsonParser parser;
    return read_dumped_pods(parser.parse(text));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{} is not the output of 'kubectl get pods -A -o json': {}", file_name, error.what()));
  }
}

}  // namespace rota
