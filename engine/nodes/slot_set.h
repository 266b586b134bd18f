#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

namespace rota {

// A node's dense number. Slots are reused and differ after a restart, so no decision may depend on one.
using Slot = std::uint32_t;
inline constexpr Slot kNoSlot = 0;

// A short list while it is small, so that thousands of pods pinned to a node each stay cheap, and then a bitset.
class SlotSet {
 public:
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  bool contains(Slot slot) const {
    if (bits_.empty()) return std::ranges::find(few_, slot) != few_.end();
    return slot / 64 < bits_.size() && (bits_[slot / 64] & bit_of(slot)) != 0;
  }

  // It must not be there yet.
  void insert(Slot slot) {
    ++size_;
    few_.push_back(slot);
    if (bits_.empty() && few_.size() <= kFew) return;
    for (const Slot each : few_) {
      if (each / 64 >= bits_.size()) bits_.resize(each / 64 + 1);
      bits_[each / 64] |= bit_of(each);
    }
    few_.clear();
  }

  void erase(Slot slot) {
    if (!contains(slot)) return;
    --size_;
    std::erase(few_, slot);
    if (!bits_.empty()) bits_[slot / 64] &= ~bit_of(slot);
  }

  template <typename Visit>
  void for_each(Visit visit) const {
    for (const Slot slot : few_) visit(slot);
    for (std::size_t word = 0; word < bits_.size(); ++word) {
      for (std::uint64_t rest = bits_[word]; rest != 0; rest &= rest - 1) {
        visit(static_cast<Slot>(word * 64 + std::countr_zero(rest)));
      }
    }
  }

 private:
  static constexpr std::size_t kFew = 8;
  static std::uint64_t bit_of(Slot slot) { return std::uint64_t{1} << slot % 64; }

  std::vector<Slot> few_;
  std::vector<std::uint64_t> bits_;
  std::size_t size_ = 0;
};

}  // namespace rota
