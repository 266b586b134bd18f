#include "engine/objects/decoder.h"

#include "engine/objects/readers.h"
#include "engine/objects/text.h"

namespace rota {
namespace {

ApiStatus read_status(const JsonField& status) {
  return {.code = status["code"].integer(),
          .reason = std::string(status["reason"].text()),
          .message = std::string(status["message"].text())};
}

// The line of the last node on the path that has one.
int line_of(const YamlNode& root, const std::vector<std::string>& steps) {
  const YamlNode* node = &root;
  int line = root.line;
  for (const std::string& step : steps) {
    const std::size_t position = parse_integer<std::size_t>(step).value_or(node->children.size());
    node = node->is_list() && position < node->children.size() ? &node->children[position] : node->find(step);
    if (node == nullptr) break;
    if (node->line > 0) line = node->line;
  }
  return line;
}

}  // namespace

struct ObjectDecoder::Impl {
  JsonParser parser;
  RecentValues recent;

  JsonField parse_object(std::string_view json) {
    const JsonField root = parser.parse(json);
    if (!root.is_object()) throw InputError("not a JSON object");
    return root;
  }
};

ObjectDecoder::ObjectDecoder() : impl_(std::make_unique<Impl>()) {}
ObjectDecoder::ObjectDecoder(ObjectDecoder&&) noexcept = default;
ObjectDecoder& ObjectDecoder::operator=(ObjectDecoder&&) noexcept = default;
ObjectDecoder::~ObjectDecoder() = default;

Object ObjectDecoder::decode(Kind kind, std::string_view json) {
  return read_object(kind, impl_->parse_object(json), Source::Server, impl_->recent);
}

ListPage ObjectDecoder::decode_list(Kind kind, std::string_view json) {
  const JsonField list = impl_->parse_object(json);
  ListPage page{.version = std::string(list["metadata"]["resourceVersion"].text()),
                .continue_token = std::string(list["metadata"]["continue"].text())};
  // Taking some other reply for an empty list would mean that every object is gone.
  if (page.version.empty()) throw InputError("not a list: it has no metadata.resourceVersion");
  list["items"].for_each_item([&](const JsonField& item) {
    if (item.is_object()) page.objects.push_back(read_object(kind, item.as_root(), Source::Server, impl_->recent));
  });
  return page;
}

WatchEvent ObjectDecoder::decode_watch_line(Kind kind, std::string_view json) {
  using Type = WatchEvent::Type;
  const JsonField line = impl_->parse_object(json);
  const std::string_view type = line["type"].choice({"MODIFIED", "ADDED", "DELETED", "BOOKMARK", "ERROR"});
  const JsonField object = line["object"].as_root();
  if (!object.is_object()) throw InputError("a watch event without an object");
  if (type == "ERROR") return {.type = Type::Error, .status = read_status(object)};
  WatchEvent event{.type = Type::Bookmark, .version = std::string(object["metadata"]["resourceVersion"].text())};
  if (type == "BOOKMARK") return event;
  event.type = type == "ADDED" ? Type::Added : type == "MODIFIED" ? Type::Modified : Type::Deleted;
  event.object = read_object(kind, object, Source::Server, impl_->recent);
  return event;
}

std::optional<ApiStatus> ObjectDecoder::decode_status(std::string_view json) {
  try {
    const JsonField status = impl_->parse_object(json);
    return status["kind"].text() == "Status" ? std::optional(read_status(status)) : std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

Object ObjectDecoder::decode_manifest(Kind kind, const YamlNode& manifest, std::string_view file_name) {
  try {
    return read_object(kind, impl_->parse_object(to_json(manifest)), Source::Manifest, impl_->recent);
  } catch (const FieldError& error) {
    fail_at(file_name, line_of(manifest, error.steps()), error.what());
  } catch (const InputError& error) {
    fail_at(file_name, manifest.line, error.what());
  }
}

}  // namespace rota
