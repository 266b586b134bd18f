#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "engine/lifecycle/admission.h"
#include "engine/objects/pod_metadata.h"

namespace rota {

// A pod on its way in, with what is known about it beyond its object.
struct Newcomer {
  const PodObject& object;
  Shared<AppDraft> draft;        // If set, its application is made from this, not from the pod alone.
  Shared<PodIdentity> identity;  // If set, it stands for the pod's labels and annotations.
};

// One that has an object of its own.
struct HeldPod {
  PodObject object;
  Shared<AppDraft> draft;
  Shared<PodIdentity> identity;

  Newcomer newcomer() const { return {object, draft, identity}; }
};

// Pods that cannot be taken in yet. They are not logged: after a restart the list brings them again. Each is held
// once and dropped when its object goes, if not before, so there are never more than the cluster has.
class HeldPods {
 public:
  enum class Until : std::uint8_t { Configured, Reconfigured, NamespaceKnown, NodeKnown, GroupLives };

  // A pod that is held already keeps its place in the order.
  void hold(const Newcomer& pod, Until until, const std::string& name = "");
  // In the order in which they came.
  std::vector<HeldPod> release(Until until, const std::string& name = "");
  void drop(const std::string& uid);
  void drop_unless(const std::function<bool(const std::string& uid)>& keep);
  // Of a pod behind scheduling gates only that is kept, since its next version is taken in anyway.
  void note_gates(const std::string& uid) { gated_.insert(uid); }
  // Returns whether they were noted.
  bool forget_gates(const std::string& uid) { return !gated_.empty() && gated_.erase(uid) > 0; }
  // Null if it is not held.
  const HeldPod* find(const std::string& uid) const;

 private:
  using Awaited = std::pair<Until, std::string>;
  struct Held {
    HeldPod pod;
    Awaited awaited;
    std::uint64_t arrival = 0;
  };

  std::unordered_map<std::string, Held> by_uid_;
  std::map<std::pair<Awaited, std::uint64_t>, std::string> order_;
  std::uint64_t arrivals_ = 0;
  std::unordered_set<std::string> gated_;
};

}  // namespace rota
