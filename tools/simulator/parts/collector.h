#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>

#include "tools/simulator/parts/store.h"

namespace rota::simulated {

// Deletes what has lost its last owner, and empties namespaces that are being deleted.
class Collector {
 public:
  explicit Collector(Store& store) : store_(&store) {}

  void observe(const Observed& change);
  void collect_dependents_of(const std::string& owner_uid);

 private:
  void empty_namespace(const std::string& name);
  void finish_namespace(const std::string& name);

  Store* store_;
  std::map<std::string, std::set<std::pair<Kind, std::string>>> dependents_;  // Kinds and keys, by the owner's UID.
};

}  // namespace rota::simulated
