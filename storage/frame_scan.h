#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace rota {

// Walks up through stored records, and checks none. Every failure that the records are to blame for is a StorageError.
class FrameScan {
 public:
  virtual ~FrameScan() = default;

  // Each is unset if there is no such record. The bytes are valid until the next call.
  virtual std::optional<std::string_view> at_or_before(std::uint64_t key) = 0;
  // Quickest when the key is the next one. If no record has that key, a scan of a bucket gives the one whose
  // frame holds that sequence number.
  virtual std::optional<std::string_view> at(std::uint64_t key) = 0;
};

}  // namespace rota
