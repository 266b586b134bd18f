#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/projector/app_brief.h"
#include "engine/projector/records.h"

namespace rota {

// Equal for equal names. It is never stored.
std::uint32_t key_of_app_name(std::string_view name);

// Finished applications that retired together, each in a slot. Their briefs are at hand, and their records stay
// compressed. It never changes, so snapshots store its bytes as they are.
class AppBlock {
 public:
  // `apps` are in the order of expiry.
  static std::string seal(Seq seq, std::span<const AppRecord* const> apps);
  // Decodes no record, unless the block is older than some field of a brief. Throws InputError.
  explicit AppBlock(std::string bytes);

  const std::string& bytes() const { return bytes_; }
  Seq sealed_at() const;
  std::size_t size() const { return ids_.size(); }

  // By slot.
  const std::vector<AppId>& ids() const { return ids_; }
  const std::vector<Time>& expiries() const { return expiries_; }
  const std::vector<std::uint32_t>& name_keys() const { return name_keys_; }

  AppBrief brief(std::size_t slot) const;
  // Cheapest for rising slots. Throws InvariantViolation if the records cannot be decoded.
  std::vector<AppRecord> read(std::span<const std::size_t> slots) const;
  std::vector<AppRecord> read_all() const;

  // Another release of a library may put the same records in other bytes.
  bool holds_the_same_as(const AppBlock& other) const;

 private:
  std::string_view text(std::size_t index) const;
  std::string sealed_again() const;

  std::string bytes_;
  std::vector<AppId> ids_;
  std::vector<Time> expiries_;
  std::vector<AppState> states_;
  std::vector<std::uint32_t> name_keys_;
  // Text N is the name in slot N. After the names come the other texts, each once.
  std::string texts_;
  std::vector<std::uint32_t> text_starts_;  // And the end of the last.
  std::vector<std::uint16_t> queues_;
  std::vector<std::uint16_t> users_;
  std::vector<std::uint16_t> known_as_;
  std::vector<Outcome> outcomes_;
  std::vector<std::uint8_t> vouched_;
};

}  // namespace rota
