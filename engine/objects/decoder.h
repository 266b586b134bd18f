#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/objects.h"
#include "engine/objects/yaml.h"

namespace rota {

struct ListPage {
  std::vector<Object> objects;
  std::string version;
  std::string continue_token;  // Empty on the last page.
};

// The API server's `Status`.
struct ApiStatus {
  int code = 0;
  std::string reason;
  std::string message;
};

struct WatchEvent {
  enum class Type : std::uint8_t { Added, Modified, Deleted, Bookmark, Error };

  Type type = Type::Error;
  std::optional<Object> object;  // Set for Added, Modified and Deleted.
  std::string version;           // Set for all but Error.
  ApiStatus status;              // Set for Error.
};

// Turns JSON into typed objects. Keep one for each stream: it reuses its buffers, and pods that follow each other with
// equal shapes, labels or owners share them. For one thread at a time.
//
// What the server sent is never refused for one object's sake: a pod that cannot be read has `problem` set, a node
// that cannot be read is cordoned, and any other object keeps what was read before the fault. Only text that is not
// the JSON of an object, a list or a watch event throws InputError.
class ObjectDecoder {
 public:
  ObjectDecoder();
  ObjectDecoder(ObjectDecoder&&) noexcept;
  ObjectDecoder& operator=(ObjectDecoder&&) noexcept;
  ~ObjectDecoder();

  Object decode(Kind kind, std::string_view json);
  ListPage decode_list(Kind kind, std::string_view json);
  WatchEvent decode_watch_line(Kind kind, std::string_view json);
  // Unset if the text is no Status, as when a proxy answered.
  std::optional<ApiStatus> decode_status(std::string_view json);

  // An object that a person wrote, with the API server's defaults: a lone limit is the request, `hostNetwork` fills
  // in host ports, `matchLabelKeys` join their selectors, a node's capacity stands for its allocatable, `restartPolicy`
  // is Always, and a namespaced object without a namespace is in "default". Priority is not looked up. Any field that
  // cannot be read throws InputError with "FILE:LINE: PATH: cause".
  Object decode_manifest(Kind kind, const YamlNode& manifest, std::string_view file_name);

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace rota
