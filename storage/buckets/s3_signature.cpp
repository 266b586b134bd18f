#include "storage/buckets/s3_signature.h"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>

#include <array>

#include "storage/chain.h"

namespace rota::buckets {
namespace {

constexpr std::string_view kAlgorithm = "AWS4-HMAC-SHA256";

const unsigned char* bytes_of(std::string_view text) { return reinterpret_cast<const unsigned char*>(text.data()); }

std::string hex_of(std::string_view bytes) {
  return fmt::format("{:02x}", fmt::join(bytes_of(bytes), bytes_of(bytes) + bytes.size(), ""));
}

std::string hmac_of(std::string_view key, std::string_view text) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), bytes_of(text), text.size(), digest.data(), nullptr);
  return {digest.begin(), digest.end()};
}

}  // namespace

Headers signed_headers(const Request& request, const std::string& region, std::time_t now) {
  const std::string& url = request.url;
  const std::size_t host_start = url.find("//") + 2;
  const std::size_t path_start = url.find('/', host_start);
  const std::size_t path_end = url.find('?', path_start);
  const std::string path = url.substr(path_start, path_end - path_start);
  const std::string query = path_end == std::string::npos ? "" : url.substr(path_end + 1);
  const std::string time = fmt::format("{:%Y%m%dT%H%M%SZ}", fmt::gmtime(now));

  Headers headers = request.headers;
  headers["host"] = url.substr(host_start, path_start - host_start);
  headers["x-amz-date"] = time;
  if (!request.keys.session_token.empty()) headers["x-amz-security-token"] = request.keys.session_token;
  std::string lines;
  std::string names;
  for (const auto& [name, value] : headers) {
    lines += fmt::format("{}:{}\n", name, value);
    names += (names.empty() ? "" : ";") + name;
  }
  const std::string canonical = fmt::format("{}\n{}\n{}\n{}\n{}\n{}", request.method, path, query, lines, names,
                                            headers.at("x-amz-content-sha256"));

  const std::array<std::string, 4> scope{time.substr(0, time.find('T')), region, "s3", "aws4_request"};
  std::string key = "AWS4" + request.keys.secret;
  for (const std::string& part : scope) key = hmac_of(key, part);
  const std::string statement =
      fmt::format("{}\n{}\n{}\n{}", kAlgorithm, time, fmt::join(scope, "/"), to_hex(sha256(canonical)));
  headers["authorization"] =
      fmt::format("{} Credential={}/{}, SignedHeaders={}, Signature={}", kAlgorithm, request.keys.id,
                  fmt::join(scope, "/"), names, hex_of(hmac_of(key, statement)));
  return headers;
}

}  // namespace rota::buckets
