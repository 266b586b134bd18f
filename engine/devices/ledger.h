#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/devices/ask.h"
#include "engine/devices/inventory.h"
#include "engine/devices/usage.h"

namespace rota {

enum class DeviceTime : std::uint8_t {
  Now,
  Cleared,  // Once the claims whose pods have all left, or whose release is ordered, are cleared.
  Empty,    // As if no device were held.
};

// Who holds which devices: the claims that the catalog shows allocated, the logged plans and releases, and trials.
class DeviceLedger {
 public:
  // How a claim stands for a further pod.
  struct Standing {
    const ClaimAllocation* shown = nullptr;  // What the cluster shows, unless a trial has done away with it.
    const ClaimPlan* planned = nullptr;      // That of a pod that holds it.
    bool is_clearing = false;                // It has no holder, and a release is under way.
    bool is_full = false;                    // It can be reserved for no other pod.
  };

  // Reads the claims that the catalog has by now. The inventory's changes need not be passed on.
  explicit DeviceLedger(const DeviceInventory& inventory);

  // Ignores all kinds but claims.
  void catalog_changed(Kind kind, std::string_view key);
  // Counts a pod's plan in for a `sign` of 1, and out for -1. A claim's devices are free when no pod's plan has it and
  // the cluster shows no allocation; in a trial it is enough that all whom it is reserved for are counted out. A trial
  // leaves no gains.
  void count(std::string_view name_space, std::string_view pod_uid, const DevicePlan& plan, int sign, bool trial);
  void count(const ClaimRelease& release, int sign);
  // Tells it of pods that left unseen, as before a restart. All but those that `is_live` accepts by UID have.
  void note_departed(const std::function<bool(std::string_view)>& is_live);

  // Where a pod may have come to fit since the last call.
  DeviceChanges take_gains() { return std::exchange(gains_, {}); }

  // Claims are named by their key in the catalog.
  Standing standing_of(const ClaimAsk& claim, DeviceTime time) const;
  bool is_being_released(std::string_view claim) const;
  // The key of another claim in which the cluster shows a device of this one, or an empty text. A share counts
  // only if the device has too little for all.
  std::string rival_of(std::string_view name_space, const ClaimPlan& claim) const;
  // Valid until the next change.
  const PoolRoom& room_in(const DevicePool& pool, DeviceTime time) const;

 private:
  struct Holder {
    bool holds() const { return logged + tried > 0; }

    std::string pod_uid;
    ClaimPlan plan;
    int logged = 0;
    int tried = 0;
  };

  struct Entry {
    std::string uid;
    std::shared_ptr<const ResourceClaimBody> body;  // Null unless the cluster shows it allocated.
    std::vector<Holder> holders;
    std::set<std::string, std::less<>> departed;  // Pods that held it, and for which it is still reserved.
    std::map<Seq, ClaimRelease> releases;
    std::array<std::vector<DeviceChoice>, 2> held;  // What the usage has of it, by DeviceTime.
  };

  // A device in a claim's status.
  struct Showing {
    std::string device;
    std::string claim;
    bool is_share = false;
    auto operator<=>(const Showing&) const = default;
  };

  void read_claims();
  void read_claim(const std::string& key);
  void index_shown(const std::string& key, const Entry& entry, bool is_added);
  // Brings the usage up to date with an entry, which it may erase.
  void settle(const std::string& key, bool trial);
  void note_gain(const DeviceChoice& choice);
  bool is_overdrawn(const DeviceChoice& share) const;
  static void count_holder(Entry& entry, std::string_view pod_uid, const ClaimPlan& claim, int sign, bool trial);
  static bool shows_allocation(const Entry& entry, DeviceTime time);
  static std::vector<DeviceChoice> held_by(const Entry& entry, DeviceTime time);

  const DeviceInventory& inventory_;
  DeviceChanges gains_;
  TextTable<Entry> entries_;
  std::array<DeviceUsage, 2> usage_;
  std::set<Showing> shown_;
};

}  // namespace rota
