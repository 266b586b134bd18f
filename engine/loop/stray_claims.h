#pragma once

#include <optional>
#include <set>
#include <string>

#include "engine/lifecycle/device_keeper.h"
#include "engine/lifecycle/held_pods.h"
#include "engine/lifecycle/loop_options.h"

namespace rota {

// Orders the release of claims that were written in a way that the log does not know: by an earlier scheduler, before
// the cluster was restored, or late. One sort is reserved only for unbound pods of ours, and the planner gets its
// chance to use it first. The other has served the plain requests of a pod that has ended, which no controller clears.
class StrayClaims : public Observer {
 public:
  StrayClaims(Journal& journal, const DeviceKeeper& devices, const HeldPods& held, const LoopOptions& options)
      : journal_(journal), devices_(devices), catalog_(devices.inventory().catalog()), held_(held), options_(options) {}

  // Before intake, which keeps nothing of a pod that has ended when it is first met.
  void hear(const Input& input);
  void saw(const Pod& pod, const PodObject& object);
  // `is_exhausted` says that every pod that fits has been given a node.
  void release(bool is_exhausted);

  void catalog_changed(Kind kind, std::string_view key) override;

 private:
  void note_end(const PodObject& pod, bool is_gone);
  void suspect(std::string_view key);
  // Set if the claim has served the plain requests of a pod that has ended.
  std::optional<PodReference> find_ended_owner(const std::string& key, const ResourceClaimObject& claim) const;
  // For a claim that was made for plain requests, and has no allocation.
  void release_if_unwanted(const std::string& key, const ResourceClaimObject& claim);
  // False if it is too early to tell.
  bool settle(const std::string& key, bool is_exhausted);
  bool has_no_use_for(const Pod& pod, const ResourceClaimObject& claim) const;

  Journal& journal_;
  const DeviceKeeper& devices_;
  const Catalog& catalog_;
  const HeldPods& held_;  // A live pod is among them if its object names a node that is not known.
  const LoopOptions& options_;
  std::set<std::string> suspects_;
  TextTable<PodReference> ended_;  // Pods of ours that still exist, by the key of the claim for their plain requests.
};

}  // namespace rota
