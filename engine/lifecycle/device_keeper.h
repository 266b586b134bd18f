#pragma once

#include <set>
#include <string>

#include "engine/lifecycle/device_charges.h"
#include "engine/lifecycle/transitions.h"
#include "engine/nodes/device_books.h"
#include "engine/nodes/device_grant.h"

namespace rota {

// Logs what follows from slices, classes and claims, which are not logged themselves: what each node has, what a
// Pending pod will cost or why it cannot go, and what each pod on a node holds. It keeps the DeviceBooks.
class DeviceKeeper : public Observer {
 public:
  // It must be the first observer to read the books. With `counts_only`, what the log has of devices stays as it is.
  DeviceKeeper(Journal& journal, Transitions& transitions, ShapeTable& shapes, Catalog& catalog, bool counts_only);

  DeviceBooks& books() { return books_; }
  const DeviceInventory& inventory() const { return books_.inventory; }
  const DeviceLedger& ledger() const { return books_.ledger; }
  const DeviceCharges& charges() const { return charges_; }

  // Adds the node's devices and models to what it states, and logs that if it is new.
  void put_node(NodeSpec stated);
  // The shape with which a real pod that has no node is added.
  Shared<PodShape> first_shape_of(const PodObject& object) const;
  // After a list of all pods.
  void saw_all(const std::vector<Object>& pods);
  // After the object of a live pod has been taken in.
  void saw(const Pod& pod, const PodObject& object);

  // Charges the pods that have come to a node by themselves, and those that have taken over a claim. Transitions calls
  // it after each move.
  void settle_moves() {
    if (!moved_.empty() || charges_.has_news()) after_move();
  }
  // For a pod that Rota has just allocated.
  void grant(const Pod& pod, const Shared<DeviceGrant>& grant);
  // Logs the plan and the charge of a pod that holds a node anew, for those of its claims that show an allocation.
  void adopt(const Pod& pod);

  bool has_news() const;
  // Logs what the changes of the catalog and the configuration call for.
  void follow();

  void pod_changed(const Pod& pod, const PodBefore& before) override;
  void release_ordered(const ClaimRelease& release) override;
  void release_ending(const ClaimRelease& release) override;
  void catalog_changed(Kind kind, std::string_view key) override;
  void config_changed() override;

 private:
  const Settings& settings() const { return state_.config->settings; }
  const PodDevices& devices_of(const Pod& pod) const;
  // `times_listed` is 1 if the pod is among those that name its claims, and 0 if it has yet to be added.
  DeviceAsk ask_for(DeviceAsker pod, const PodDevices& devices, std::size_t times_listed) const;
  void touch_users_of(std::string_view claim);
  void listen_to_claims(const Pod& pod, bool listens);
  void forget(const Pod& pod);
  void note_offer(const DeviceChanges& changes);

  void after_move();
  void follow_nodes();
  void follow(const Pod& pod);
  void resolve(const Pod& pod);
  void charge_labelled_models(const Pod& pod);

  Journal& journal_;
  const State& state_;
  Catalog& catalog_;
  DeviceBooks books_;
  DeviceCharges charges_;

  std::set<PodId> users_;             // The live pods whose objects speak of devices.
  TextTable<std::set<PodId>> named_;  // Those that name each claim.
  std::multiset<PodId> releasing_;
  std::set<PodId> moved_;  // Back to Pending, or to a node that Rota did not choose.
  std::set<PodId> stale_;
  DeviceChanges stale_nodes_;
  std::uint64_t counting_version_ = 0;
};

}  // namespace rota
