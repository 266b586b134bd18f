#include "engine/lifecycle/shape_table.h"

#include <algorithm>

namespace rota {

ShapeTable::ShapeTable(Journal& journal) : journal_(journal) {
  for (const auto& [id, shape] : journal.state().shapes) by_hash_.emplace(hash_of(*shape.spec), id);
}

ShapeId ShapeTable::id_of(const Shared<PodShape>& shape) {
  if (last_id_ != ShapeId::None && shape.identity() == last_shape_.identity()) return last_id_;
  const std::size_t hash = hash_of(*shape);
  const auto [first, last] = by_hash_.equal_range(hash);
  const auto found = std::find_if(
      first, last, [&](const auto& entry) { return *journal_.state().shapes.at(entry.second).spec == *shape; });
  last_shape_ = shape;
  if (found != last) return last_id_ = found->second;
  last_id_ = ShapeId{journal_.record(ShapeDefined{shape})};
  by_hash_.emplace(hash, last_id_);
  return last_id_;
}

void ShapeTable::pod_changed(const Pod& pod, const PodBefore& before) {
  if (!before.state || before.shape_id == pod.shape_id || journal_.state().shapes.contains(before.shape_id)) return;
  const auto [first, last] = by_hash_.equal_range(hash_of(*before.shape));
  by_hash_.erase(std::find_if(first, last, [&before](const auto& entry) { return entry.second == before.shape_id; }));
  if (last_id_ == before.shape_id) last_id_ = ShapeId::None;
}

}  // namespace rota
