#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// The hash chain, and a frame as the bytes that are stored for it.

namespace rota {

using Hash = std::array<char, 32>;

Hash sha256(std::string_view bytes);
std::string to_hex(const Hash& hash);
inline std::string_view as_bytes(const Hash& hash) { return {hash.data(), hash.size()}; }

// The end of a frame. Its hash covers that frame, every one before it, and the log's id.
struct Link {
  std::uint64_t seq = 0;
  std::int64_t time = 0;  // Unix milliseconds.
  Hash hash{};
  bool operator==(const Link&) const = default;
};

// What the first frame of a log follows.
Link origin_of(std::string_view log_id);

// The views point into bytes that someone else owns.
struct StoredFrame {
  std::uint64_t previous_seq = 0;
  Hash previous_hash{};
  std::uint64_t first_seq = 0;  // More than `previous_seq` + 1 only after a repair.
  Link end;
  std::string_view payload;
  std::string_view record;  // All of the above, as stored.

  bool follows(const Link& link) const { return previous_seq == link.seq && previous_hash == link.hash; }
};

// Writes the record into `buffer`.
StoredFrame chain_frame(const Link& previous, std::uint64_t first_seq, std::uint64_t last_seq, std::int64_t time,
                        std::string_view payload, std::string& buffer);

// Unset unless the record matches its own hash.
std::optional<StoredFrame> parse_frame(std::string_view record);

}  // namespace rota
