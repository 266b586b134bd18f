#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "engine/journal/ports.h"

namespace rota {

// What a daemon has seen of the objects that decide a new pod's priority and queue, and that its log lacks:
// PriorityClasses and namespaces. Any thread may use it.
class ClusterPolicy {
 public:
  // It takes no lock for an input of another kind.
  void note(const Input& input);
  // Of namespaces, only these.
  std::vector<Object> objects_for(const std::set<std::string>& namespaces) const;

 private:
  mutable std::mutex mutex_;
  std::map<Kind, std::map<std::string, Object>> objects_;
};

}  // namespace rota
