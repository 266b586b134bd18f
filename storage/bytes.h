#pragma once

#include <algorithm>
#include <boost/endian/conversion.hpp>
#include <cstdint>
#include <string>
#include <string_view>

#include "storage/chain.h"

// Numbers are stored in 8 bytes, big-endian, so that keys sort as numbers do. Each take_ function consumes the front
// of `bytes`, whose length the caller has checked.

namespace rota {

inline constexpr std::size_t kNumberSize = 8;
inline constexpr std::size_t kLinkSize = 2 * kNumberSize + sizeof(Hash);

inline void put_number(std::string& bytes, std::uint64_t number) {
  bytes.resize(bytes.size() + kNumberSize);
  boost::endian::store_big_u64(reinterpret_cast<unsigned char*>(&bytes[bytes.size() - kNumberSize]), number);
}

inline std::string key_of(std::uint64_t number) {
  std::string key;
  put_number(key, number);
  return key;
}

inline std::uint64_t take_number(std::string_view& bytes) {
  const std::uint64_t number = boost::endian::load_big_u64(reinterpret_cast<const unsigned char*>(bytes.data()));
  bytes.remove_prefix(kNumberSize);
  return number;
}

inline Hash take_hash(std::string_view& bytes) {
  Hash hash;
  std::copy_n(bytes.begin(), hash.size(), hash.begin());
  bytes.remove_prefix(hash.size());
  return hash;
}

inline void put_link(std::string& bytes, const Link& link) {
  put_number(bytes, link.seq);
  put_number(bytes, static_cast<std::uint64_t>(link.time));
  bytes += as_bytes(link.hash);
}

inline Link take_link(std::string_view& bytes) {
  return {take_number(bytes), static_cast<std::int64_t>(take_number(bytes)), take_hash(bytes)};
}

// Appends the hash of everything before it.
inline Hash put_seal(std::string& bytes) {
  const Hash hash = sha256(bytes);
  bytes += as_bytes(hash);
  return hash;
}

// Whether `bytes` holds a header of this size and ends in its seal.
inline bool is_sealed(std::string_view bytes, std::size_t header_size) {
  return bytes.size() >= header_size + sizeof(Hash) &&
         bytes.ends_with(as_bytes(sha256(bytes.substr(0, bytes.size() - sizeof(Hash)))));
}

}  // namespace rota
