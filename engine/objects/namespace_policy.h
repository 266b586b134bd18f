#pragma once

#include <string>

#include "engine/model/objects.h"

// What a namespace's annotations say about its queue.

namespace rota {

struct NamespacePolicy {
  std::string parent_queue;
  // Unset if the namespace has no usable limit. An empty `max` and `guaranteed`, or 0 applications, means not given.
  Shared<QueueQuota> quota;
};

NamespacePolicy policy_of(const NamespaceObject& name_space);

}  // namespace rota
