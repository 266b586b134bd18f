#include "storage/chain.h"

#include <openssl/evp.h>

#include <boost/algorithm/hex.hpp>

#include "storage/bytes.h"
#include "storage/errors.h"

namespace rota {
namespace {

constexpr std::size_t kFrameHeaderSize = sizeof(Hash) + 4 * kNumberSize;

StoredFrame split(std::string_view record) {
  StoredFrame frame{.record = record};
  frame.previous_hash = take_hash(record);
  frame.previous_seq = take_number(record);
  frame.first_seq = take_number(record);
  frame.end.seq = take_number(record);
  frame.end.time = static_cast<std::int64_t>(take_number(record));
  frame.payload = record.substr(0, record.size() - sizeof(Hash));
  record.remove_prefix(frame.payload.size());
  frame.end.hash = take_hash(record);
  return frame;
}

}  // namespace

Hash sha256(std::string_view bytes) {
  // Looking the algorithm up takes longer than hashing a small frame.
  static const EVP_MD* const kAlgorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  Hash hash;
  auto* const out = reinterpret_cast<unsigned char*>(hash.data());
  if (EVP_Digest(bytes.data(), bytes.size(), out, nullptr, kAlgorithm, nullptr) != 1) {
    throw StorageError("OpenSSL cannot compute SHA-256");
  }
  return hash;
}

std::string to_hex(const Hash& hash) { return boost::algorithm::hex_lower(std::string(as_bytes(hash))); }

Link origin_of(std::string_view log_id) { return {.hash = sha256(log_id)}; }

StoredFrame chain_frame(const Link& previous, std::uint64_t first_seq, std::uint64_t last_seq, std::int64_t time,
                        std::string_view payload, std::string& buffer) {
  buffer.clear();
  buffer.reserve(kFrameHeaderSize + payload.size() + sizeof(Hash));
  buffer += as_bytes(previous.hash);
  put_number(buffer, previous.seq);
  put_number(buffer, first_seq);
  put_number(buffer, last_seq);
  put_number(buffer, static_cast<std::uint64_t>(time));
  buffer += payload;
  put_seal(buffer);
  return split(buffer);
}

std::optional<StoredFrame> parse_frame(std::string_view record) {
  if (!is_sealed(record, kFrameHeaderSize)) return std::nullopt;
  const StoredFrame frame = split(record);
  if (frame.first_seq <= frame.previous_seq || frame.end.seq < frame.first_seq) return std::nullopt;
  return frame;
}

}  // namespace rota
