#pragma once

#include <unordered_map>

#include "engine/journal/journal.h"

namespace rota {

// Finds the logged shape that equals a pod's.
class ShapeTable : public Observer {
 public:
  explicit ShapeTable(Journal& journal);

  // Defines the shape if it is new. The next event must give it to a pod.
  ShapeId id_of(const Shared<PodShape>& shape);

  void pod_changed(const Pod& pod, const PodBefore& before) override;

 private:
  Journal& journal_;
  std::unordered_multimap<std::size_t, ShapeId> by_hash_;
};

}  // namespace rota
