#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "engine/projector/state.h"

namespace rota {

// Storage on offer (unclaimed volumes, or drivers' capacities) by class, place and size, so that a node is not tried
// against what is tied to other nodes.
class Stock {
 public:
  // The name must be new. Only nodes that match one of the terms can use it, or any node if there are none.
  void add(const std::string& name, const std::string& storage_class, std::int64_t size,
           const std::vector<NodeSelectorTerm>& terms);
  void erase(const std::string& name);

  bool has(const std::string& storage_class) const { return shelves_.contains(storage_class); }
  // The name of the smallest item of at least `size` that `accepts` takes, and of those the first by name; or null.
  // `accepts` must check that the item suits the node.
  const std::string* smallest(const std::string& storage_class, std::int64_t size, const Labels& node,
                              const std::function<bool(const std::string&)>& accepts) const;

 private:
  using Item = std::pair<std::int64_t, std::string>;
  struct Entry {
    std::string storage_class;
    std::int64_t size = 0;
    std::vector<Label> places;
  };

  ByName<Entry> entries_;
  // By class, then a label's key and value. What any node may use is under an empty key and value.
  ByName<ByName<ByName<std::set<Item>>>> shelves_;
};

}  // namespace rota
