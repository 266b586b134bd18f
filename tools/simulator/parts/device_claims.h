#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "engine/model/device_objects.h"
#include "tools/simulator/parts/store.h"

namespace rota::simulated {

// Replaces the body of a claim that exists. As on a real server, a write that changes nothing is no event, and a claim
// that is being deleted goes with its last finalizer.
void rewrite_claim(Store& store, const std::string& key, ResourceClaimBody body);

// Kubernetes' controller of ResourceClaims. It makes a pod's claims from their templates, named POD-ENTRY, and frees
// them once their pods are done. Like the real one it looks at a claim only when that changes, or a pod that has it in
// its spec.
class DeviceClaims {
 public:
  DeviceClaims(Calendar& calendar, Store& store) : calendar_(&calendar), store_(&store) {}

  void set_delay(Duration delay) { delay_ = delay; }

  // Returns why it was refused, if it was. A claim that exists keeps its status, unless that is empty.
  std::optional<std::string> submit(ResourceClaimObject claim);
  void submit(ClaimTemplateManifest manifest);
  void remove(const ClaimTemplateManifest& manifest) { templates_.erase(key_of(manifest.meta)); }

  void observe(const PodObject& pod, bool gone);
  void observe(const ResourceClaimObject& claim, bool gone);
  void observe(const NamespaceObject& name_space, bool gone);

 private:
  void queue_pod(const std::string& key);
  void queue_claim(const std::string& key, Duration wait = {});
  void sync_pod(const std::string& key);
  // Returns its name, or nothing while its template is missing.
  std::string make_claim(const Metadata& pod, const DeviceClaimUse& use);
  void reserve(const std::string& claim_key, const PodObject& pod);
  void sync_claim(const std::string& key);
  bool is_at_work(const std::string& name_space, const std::string& name, const std::string& uid) const;

  Calendar* calendar_;
  Store* store_;
  Duration delay_{};
  std::map<std::string, ResourceClaimObject> templates_;   // What each makes, by its key.
  std::map<std::string, std::set<std::string>> awaiting_;  // Keys of pods, by that of their missing template.
  std::set<std::string> queued_pods_;
  std::set<std::string> queued_claims_;
};

}  // namespace rota::simulated
