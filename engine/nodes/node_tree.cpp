#include "engine/nodes/node_tree.h"

#include <limits>

namespace rota {
namespace {

constexpr std::int64_t kNothing = std::numeric_limits<std::int64_t>::min();

// Looks random, which keeps the treap shallow, and is never 0.
std::uint32_t height_of(Slot slot) {
  std::uint64_t bits = slot * 0x9e3779b97f4a7c15ULL;
  bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93ULL;
  return static_cast<std::uint32_t>(bits >> 32) | 1U;
}

std::array<std::uint64_t, 2> start_of(const std::string& name) {
  std::array<std::uint64_t, 2> words{};
  for (std::size_t index = 0; index < std::min(name.size(), sizeof words); ++index) {
    words[index / 8] |= std::uint64_t{static_cast<unsigned char>(name[index])} << (56 - index % 8 * 8);
  }
  return words;
}

bool has_one_of_each(std::uint64_t tags, std::span<const std::uint64_t> wanted) {
  for (const std::uint64_t any : wanted) {
    if ((tags & any) == 0) return false;
  }
  return true;
}

}  // namespace

bool NodeTree::covers(const std::int64_t* has, std::span<const std::int64_t> needs) {
  for (std::size_t column = 0; column < needs.size(); ++column) {
    if (has[column] < needs[column]) return false;
  }
  return true;
}

void NodeTree::reset(std::size_t columns) {
  columns_ = columns;
  root_ = kNoSlot;
  if (vertices_.empty()) vertices_.push_back({.all_barred = ~std::uint64_t{0}});
  for (Vertex& vertex : vertices_) vertex.height = 0;
  amounts_.assign(2 * columns_ * vertices_.size(), kNothing);
}

void NodeTree::put(Slot slot, double score, const std::string& name, std::span<const std::int64_t> amounts) {
  if (slot >= vertices_.size()) {
    vertices_.resize(slot + 1);
    amounts_.resize(2 * columns_ * vertices_.size());
  }
  Vertex& vertex = vertices_[slot];
  if (vertex.height == 0) {
    vertex.name = &name;
    vertex.name_start = start_of(name);
  }
  erase(slot);
  vertex.score = score;
  std::ranges::copy(amounts, own(slot));
  link(slot);
}

void NodeTree::link(Slot slot) {
  Vertex& vertex = vertices_[slot];
  vertex.height = height_of(slot);
  vertex.children = {};
  vertex.parent = kNoSlot;
  sum_up(slot);
  Slot* place = &root_;
  while (*place != kNoSlot) {
    vertex.parent = *place;
    place = &vertices_[*place].children[precedes(slot, *place) ? 0 : 1];
  }
  *place = slot;
  sum_up_from(vertex.parent);
  while (vertex.parent != kNoSlot && vertices_[vertex.parent].height < vertex.height) rotate_up(slot);
}

void NodeTree::erase(Slot slot) {
  if (slot >= vertices_.size() || vertices_[slot].height == 0) return;
  Vertex& vertex = vertices_[slot];
  const auto& [left, right] = vertex.children;
  while (left != kNoSlot && right != kNoSlot) {
    rotate_up(vertices_[left].height > vertices_[right].height ? left : right);
  }
  replace_child(vertex.parent, slot, left != kNoSlot ? left : right);
  sum_up_from(vertex.parent);
  vertex.height = 0;
}

void NodeTree::replace_child(Slot parent, Slot old_child, Slot new_child) {
  auto& children = vertices_[parent].children;
  (parent == kNoSlot ? root_ : children[children[0] == old_child ? 0 : 1]) = new_child;
  if (new_child != kNoSlot) vertices_[new_child].parent = parent;
}

void NodeTree::rotate_up(Slot slot) {
  Vertex& rising = vertices_[slot];
  const Slot parent = rising.parent;
  Vertex& sinking = vertices_[parent];
  const std::size_t other_side = sinking.children[0] == slot ? 1 : 0;
  replace_child(sinking.parent, parent, slot);
  replace_child(parent, slot, rising.children[other_side]);
  rising.children[other_side] = parent;
  sinking.parent = slot;
  sum_up(parent);
  sum_up(slot);
}

bool NodeTree::sum_up(Slot slot) {
  Vertex& vertex = vertices_[slot];
  const auto [left, right] = vertex.children;
  const std::uint64_t tags = vertex.tags | vertices_[left].all_tags | vertices_[right].all_tags;
  const std::uint64_t barred = vertex.barred & vertices_[left].all_barred & vertices_[right].all_barred;
  bool changed = tags != vertex.all_tags || barred != vertex.all_barred;
  vertex.all_tags = tags;
  vertex.all_barred = barred;

  const std::int64_t* here = own(slot);
  const std::int64_t* on_left = largest(left);
  const std::int64_t* on_right = largest(right);
  std::int64_t* sums = largest(slot);
  for (std::size_t column = 0, columns = columns_; column < columns; ++column) {
    const std::int64_t most = std::max(here[column], std::max(on_left[column], on_right[column]));
    changed |= most != sums[column];
    sums[column] = most;
  }
  return changed;
}

void NodeTree::sum_up_from(Slot slot) {
  while (slot != kNoSlot && sum_up(slot)) slot = vertices_[slot].parent;
}

void NodeTree::sum_up_all(Slot slot) {
  if (slot == kNoSlot) return;
  for (const Slot child : vertices_[slot].children) sum_up_all(child);
  sum_up(slot);
}

void NodeTree::set_tags(const std::vector<std::uint64_t>& tags) {
  for (Slot slot = 1; slot < vertices_.size(); ++slot) vertices_[slot].tags = tags[slot];
  sum_up_all(root_);
}

void NodeTree::unbar(Slot slot) {
  if (slot >= vertices_.size() || vertices_[slot].barred == 0) return;
  vertices_[slot].barred = 0;
  if (vertices_[slot].height != 0) sum_up_from(slot);
}

void NodeTree::clear_lane(std::uint64_t lane) {
  for (Vertex& vertex : std::span(vertices_).subspan(1)) {
    vertex.barred &= ~lane;
    vertex.all_barred &= ~lane;
  }
}

bool NodeTree::precedes(Slot first, Slot second) const {
  const Vertex& one = vertices_[first];
  const Vertex& other = vertices_[second];
  if (one.score != other.score) return one.score < other.score;
  if (one.name_start[0] != other.name_start[0]) return one.name_start[0] < other.name_start[0];
  if (one.name_start[1] != other.name_start[1]) return one.name_start[1] < other.name_start[1];
  return *one.name < *other.name;
}

Slot NodeTree::next(Slot slot) const {
  if (Slot below = vertices_[slot].children[1]; below != kNoSlot) {
    while (vertices_[below].children[0] != kNoSlot) below = vertices_[below].children[0];
    return below;
  }
  Slot parent = vertices_[slot].parent;
  for (; parent != kNoSlot && vertices_[parent].children[1] == slot; parent = vertices_[slot].parent) slot = parent;
  return parent;
}

Slot NodeTree::first_under(Slot slot, const Query& query, Judge& judge) {
  Vertex& vertex = vertices_[slot];
  if (slot == kNoSlot || (vertex.all_barred & query.lane) != 0 || !has_one_of_each(vertex.all_tags, query.tags) ||
      !covers(largest(slot), query.amounts)) {
    return kNoSlot;
  }
  const auto [left, right] = vertex.children;
  Slot found = first_under(left, query, judge);
  // With a lane, even a node that is sure to fail is judged, since it may be barred and so let a subtree be skipped.
  if (found == kNoSlot && (query.lane != 0 ? (vertex.barred & query.lane) == 0 : covers(own(slot), query.amounts))) {
    const Judgement judgement = judge.judge(slot);
    if (judgement == Judgement::Passes) found = slot;
    if (judgement == Judgement::Barred) vertex.barred |= query.lane;
  }
  if (found == kNoSlot) found = first_under(right, query, judge);
  if (query.lane != 0) vertex.all_barred = vertex.barred & vertices_[left].all_barred & vertices_[right].all_barred;
  return found;
}

}  // namespace rota
