#include "engine/lifecycle/shape_table.h"

#include <algorithm>

namespace rota {

ShapeTable::ShapeTable(Journal& journal) : journal_(journal) {
  for (const auto& [id, shape] : journal.state().shapes) by_hash_.emplace(hash_of(*shape.spec), id);
}

ShapeId ShapeTable::id_of(const Shared<PodShape>& shape) {
  const std::size_t hash = hash_of(*shape);
  const auto [first, last] = by_hash_.equal_range(hash);
  const auto found = std::find_if(
      first, last, [&](const auto& entry) { return *journal_.state().shapes.at(entry.second).spec == *shape; });
  if (found != last) return found->second;
  const ShapeId id{journal_.record(ShapeDefined{shape})};
  by_hash_.emplace(hash, id);
  return id;
}

void ShapeTable::pod_changed(const Pod& pod, const PodBefore& before) {
  if (!before.state || before.shape_id == pod.shape_id || journal_.state().shapes.contains(before.shape_id)) return;
  const auto [first, last] = by_hash_.equal_range(hash_of(*before.shape));
  by_hash_.erase(std::find_if(first, last, [&before](const auto& entry) { return entry.second == before.shape_id; }));
}

}  // namespace rota
