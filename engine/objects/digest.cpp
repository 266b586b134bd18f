#include "engine/objects/digest.h"

#include <fmt/core.h>
#include <openssl/sha.h>

#include <array>

#include "engine/objects/json_writer.h"

namespace rota {

std::string digest_of(std::string_view text) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> bytes{};
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), bytes.data());
  std::string hex;
  for (const unsigned char byte : bytes) hex += fmt::format("{:02x}", byte);
  return hex;
}

std::string digest_of_data(const ConfigMapObject& map) {
  return digest_of(
      json_object([&](JsonWriter& json) { json.field("data", map.data).field("binaryData", map.binary_data); }));
}

}  // namespace rota
