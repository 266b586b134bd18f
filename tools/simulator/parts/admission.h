#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "tools/simulator/parts/store.h"

namespace rota::simulated {

// Why nothing can be created in this namespace, if so.
std::optional<std::string> refusal_by_namespace(const Store& store, const std::string& name);

// For a pod that a controller would make.
Notice notice_of_refused_pod(const std::string& key, const std::string& refusal);

// What the API server does to a pod between its manifest and the store.
class Admission {
 public:
  explicit Admission(Store& store) : store_(&store) {}

  // Creates the pod, or changes what may change of the one of that name. Returns why it was refused, if it was.
  std::optional<std::string> submit(PodManifest manifest);

 private:
  void update(PodManifest manifest, const PodObject& old);
  const PriorityClassObject* class_of(const PodObject& pod) const;
  void set_priority(PodObject& pod, std::int32_t priority, bool may_preempt);

  Store* store_;
  // Copies of one manifest go on sharing a shape once it has its priority.
  Shared<PodShape> last_given_;
  Shared<PodShape> last_made_;
};

}  // namespace rota::simulated
