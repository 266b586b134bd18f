#pragma once

#include <set>
#include <string>

#include "engine/lifecycle/device_keeper.h"
#include "engine/lifecycle/held_pods.h"

namespace rota {

// Orders the release of a claim that is reserved only for unbound pods of ours, by a write that the log does not know:
// that of an earlier scheduler, or one that landed late. The planner gets its chance to use the allocation first.
class StrayClaims : public Observer {
 public:
  StrayClaims(Journal& journal, const DeviceKeeper& devices, const HeldPods& held)
      : journal_(journal), devices_(devices), catalog_(devices.inventory().catalog()), held_(held) {}

  void saw(const Pod& pod, const PodObject& object);
  // `is_exhausted` says that every pod that fits has been given a node.
  void release(bool is_exhausted);

  void catalog_changed(Kind kind, std::string_view key) override;

 private:
  void suspect(std::string_view key);
  // False if it is too early to tell.
  bool settle(const std::string& key, bool is_exhausted);
  bool has_no_use_for(const Pod& pod, const ResourceClaimObject& claim) const;

  Journal& journal_;
  const DeviceKeeper& devices_;
  const Catalog& catalog_;
  const HeldPods& held_;  // A live pod is among them if its object names a node that is not known.
  std::set<std::string> suspects_;
};

}  // namespace rota
