#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "engine/nodes/slot_set.h"

namespace rota {

enum class Judgement : std::uint8_t {
  Passes,
  Fails,
  Barred,  // It fails, and will do so until NodeTree::unbar() is called for it.
};

class Judge {
 public:
  virtual ~Judge() = default;
  virtual Judgement judge(Slot slot) = 0;
};

// Nodes in the order of a score and then of their names, as a treap. Each subtree sums up its nodes in three ways, and
// a search skips those that cannot hold its answer:
// - the largest amount in each column;
// - the union of their tags;
// - the lanes in which all of them are barred. A lane is one bit, in which searches of one kind note their failures.
class NodeTree {
 public:
  struct Query {
    std::span<const std::int64_t> amounts;  // The least for each column.
    std::span<const std::uint64_t> tags;    // A node needs one tag out of each.
    std::uint64_t lane = 0;                 // One bit, or none.
  };

  explicit NodeTree(std::size_t columns) { reset(columns); }

  // Takes every node out. Their tags and bars stay.
  void reset(std::size_t columns);
  // Adds the node or moves it. `name` must stay valid until it is erased.
  void put(Slot slot, double score, const std::string& name, std::span<const std::int64_t> amounts);
  void erase(Slot slot);

  // `tags` is by slot.
  void set_tags(const std::vector<std::uint64_t>& tags);
  void unbar(Slot slot);
  void clear_lane(std::uint64_t lane);

  bool precedes(Slot first, Slot second) const;
  // The node that follows it in the order. Both may be kNoSlot.
  Slot next(Slot slot) const;
  // False if no node has that much in some column.
  bool may_have(std::span<const std::int64_t> amounts) const { return covers(largest(root_), amounts); }
  // The first node that passes, or kNoSlot. The judge decides: the query only says what it is sure to refuse.
  Slot first(const Query& query, Judge& judge) { return first_under(root_, query, judge); }

 private:
  struct Vertex {
    double score = 0;
    std::array<std::uint64_t, 2> name_start{};  // Its first bytes, as numbers that sort alike.
    Slot parent = kNoSlot;
    std::array<Slot, 2> children{};
    std::uint32_t height = 0;  // The treap's priority. 0 while it is not in the tree.
    std::uint64_t all_tags = 0;
    std::uint64_t all_barred = 0;
    std::uint64_t tags = 0;
    std::uint64_t barred = 0;
    const std::string* name = nullptr;
  };

  static bool covers(const std::int64_t* has, std::span<const std::int64_t> needs);
  std::int64_t* own(Slot slot) { return &amounts_[2 * columns_ * slot]; }
  std::int64_t* largest(Slot slot) { return own(slot) + columns_; }
  const std::int64_t* largest(Slot slot) const { return &amounts_[2 * columns_ * slot] + columns_; }

  void link(Slot slot);
  void rotate_up(Slot slot);
  void replace_child(Slot parent, Slot old_child, Slot new_child);
  // True if a sum changed.
  bool sum_up(Slot slot);
  void sum_up_from(Slot slot);
  void sum_up_all(Slot slot);
  Slot first_under(Slot slot, const Query& query, Judge& judge);

  std::size_t columns_ = 0;
  Slot root_ = kNoSlot;
  std::vector<Vertex> vertices_;       // By slot. That of kNoSlot stands for an empty subtree.
  std::vector<std::int64_t> amounts_;  // For each slot its own, then the largest of its subtree.
};

}  // namespace rota
