#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/cel/device.h"
#include "engine/devices/capacity.h"
#include "engine/devices/selection.h"
#include "engine/model/device_objects.h"
#include "engine/model/specs.h"
#include "engine/model/text_index.h"

namespace rota {

struct CounterDraw {
  std::uint32_t counter = 0;  // In its pool.
  Amount amount = 0;
};

struct PoolDevice {
  bool is_local() const { return !access->node_name.empty(); }
  bool reaches(const NodeSpec& node) const;
  // Null if it has none of that name.
  const DeviceAttribute* attribute(std::string_view name) const;
  // Whether it could serve such a request if it were unused. If it is shareable, `costs` gets what that would take of
  // each capacity; else nothing.
  bool price(std::span<const CapacityWish> wishes, std::vector<Amount>& costs) const;

  const ListedDevice* listed = nullptr;
  const DeviceAccess* access = nullptr;
  bool is_refused = false;
  std::vector<DeviceTaint> taints;  // Only those that bar, its own and those of rules.
  std::vector<CounterDraw> counters;
  std::vector<CapacityRule> capacities;
  std::uint32_t first_capacity = 0;  // If it is shareable, where its capacities start in a PoolRoom.
  // What it counts as. All are empty if it is shareable, and the last two if it has no model.
  std::string resource;
  std::string model;
  std::string model_resource;
  std::string tariff;  // Equal for devices that are charged alike.
  cel::Device facts;
};

// What is left of a pool, in the order of its devices, counters and capacities.
struct PoolRoom {
  enum class Use : std::uint8_t { None, Shares, Whole };

  std::uint64_t version = 0;  // Of the pool.
  std::vector<Use> uses;
  std::vector<Amount> counters;
  std::vector<Amount> capacities;
};

// The newest generation of the slices of one driver and pool name.
class DevicePool {
 public:
  // What a selection makes of each device.
  struct Verdicts {
    enum class Answer : std::uint8_t { No, Yes, Error };

    std::uint64_t selection = 0;
    std::vector<Answer> answers;
  };

  using Slices = std::map<std::string, std::shared_ptr<const ResourceSliceBody>>;

  static std::string key_of(std::string_view driver, std::string_view name);

  // `slices` are by name, of any generation, and at least one.
  DevicePool(const Slices& slices, std::uint64_t pool_version);

  bool is_wide() const { return !accesses.empty(); }
  // Null if there is none.
  const PoolDevice* find(std::string_view device) const;
  // Valid until the next call.
  const Verdicts& verdicts_of(const DeviceSelection& selection) const;

  std::string driver;
  std::string name;
  std::string key;        // Sorts by name, then driver.
  std::uint64_t version;  // No other pool of its inventory has had it.
  std::string fault;      // If set, why it is unusable, such as "has 1 of its 2 slices".
  std::vector<PoolDevice> devices;
  std::vector<std::uint32_t> counter_sorts;  // Equal for the counters of one name in different sets.
  PoolRoom unused;
  std::set<std::string> nodes;                // That it names.
  std::vector<const DeviceAccess*> accesses;  // The ways in which it may reach others.

 private:
  static constexpr std::size_t kMostVerdicts = 64;

  using CounterIndex = std::map<std::pair<std::string_view, std::string_view>, std::uint32_t>;

  CounterIndex add_counters();
  void add_device(const ResourceSliceBody& slice, const ListedDevice& listed, const CounterIndex& counter_index);
  void add_access(const DeviceAccess& access);
  void note_fault(std::string cause);

  std::vector<std::shared_ptr<const ResourceSliceBody>> slices_;
  TextIndex<std::string_view, std::uint32_t> positions_;
  mutable std::vector<Verdicts> verdicts_;
  mutable std::size_t evictions_ = 0;
};

bool reaches(const DeviceAccess& access, const NodeSpec& node);
// Whether a request must tolerate it.
bool bars_requests(const DeviceTaint& taint);
bool tolerates(const DeviceWish& wish, const DeviceTaint& taint);

}  // namespace rota
