#include "engine/objects/base64.h"

#include <openssl/evp.h>

#include <memory>

namespace rota {
namespace {

const unsigned char* bytes_of(std::string_view text) { return reinterpret_cast<const unsigned char*>(text.data()); }
unsigned char* room_in(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

}  // namespace

std::string base64_encode(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4 + 1, '\0');
  text.resize(EVP_EncodeBlock(room_in(text), bytes_of(bytes), static_cast<int>(bytes.size())));
  return text;
}

std::optional<std::string> base64_decode(std::string_view text) {
  // OpenSSL would take a dash for the end of a PEM block, and drop the rest.
  if (text.find('-') != std::string_view::npos) return std::nullopt;
  const std::unique_ptr<EVP_ENCODE_CTX, decltype(&EVP_ENCODE_CTX_free)> context(EVP_ENCODE_CTX_new(),
                                                                                EVP_ENCODE_CTX_free);
  std::string bytes(text.size(), '\0');
  int length = 0;
  int rest = 0;
  EVP_DecodeInit(context.get());
  if (EVP_DecodeUpdate(context.get(), room_in(bytes), &length, bytes_of(text), static_cast<int>(text.size())) < 0 ||
      EVP_DecodeFinal(context.get(), room_in(bytes) + length, &rest) < 0) {
    return std::nullopt;
  }
  bytes.resize(length + rest);
  return bytes;
}

}  // namespace rota
