#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "engine/devices/pool.h"
#include "engine/devices/selection.h"
#include "engine/model/catalog.h"

namespace rota {

// The nodes that a change concerns, by name. They need not exist.
struct DeviceChanges {
  bool everywhere = false;
  std::set<std::string> nodes;

  bool empty() const { return !everywhere && nodes.empty(); }
  void add(const DevicePool& pool);
  void add(const DeviceChanges& more);
};

// Whether the node has the resource by its own word, so that no class serves it there.
inline bool is_stated_by(const NodeSpec& node, std::string_view resource) {
  return node.allocatable.get(resource) > node.counted->get(resource);
}

// The devices that the catalog lists, whoever holds them. Pointers into it are valid until it is told of a change.
class DeviceInventory {
 public:
  // Reads what the catalog has by now. `resources` is Settings::device_resources().
  DeviceInventory(const Catalog& catalog, std::vector<DeviceResource> resources);

  // Each returns where devices may have come, gone or changed. Claims and other kinds change nothing.
  DeviceChanges catalog_changed(Kind kind, std::string_view key);
  DeviceChanges configure(const std::vector<DeviceResource>& resources);

  const Catalog& catalog() const { return catalog_; }
  // Advances with the classes, and whenever an ask's `least` may have become too high: not with each slice, while all
  // devices are charged alike.
  std::uint64_t counting_version() const { return counting_version_; }
  const std::vector<DeviceResource>& resources() const { return resources_; }
  bool empty() const { return pools_.empty(); }

  // What the devices that are local to a node count as, with their models; and of each resource that a class serves and
  // the node does not state, the devices that reach it. A pool that is unusable for now counts; a refused device not.
  Resources counted_on(const NodeSpec& node) const;
  // Each is null if there is none. A pool that is unusable is found too.
  const DevicePool* find_pool(std::string_view key) const;
  const PoolDevice* find(const DeviceChoice& choice) const;
  bool still_has(const DeviceChoice& choice) const { return find(choice) != nullptr; }
  // The class that serves plain requests for this resource, or null.
  const DeviceClassObject* class_serving(std::string_view resource) const;

  // Replaces `pools` by those that reach the node, in the order in which they are tried.
  void list_pools(const NodeSpec& node, std::vector<const DevicePool*>& pools) const;
  std::shared_ptr<const DeviceSelection> selection_of(const std::vector<std::string>& expressions) const;
  // Of the devices that a selection picks anywhere, one for each way in which they are charged, in no order.
  const std::vector<const PoolDevice*>& samples_of(const DeviceSelection& selection) const;

 private:
  using PoolList = std::vector<const DevicePool*>;

  struct TaintRule {
    std::shared_ptr<const DeviceTaintRuleBody> body;
    std::shared_ptr<const DeviceSelection> selection;
  };

  struct Server {
    std::string device_class;
    std::shared_ptr<const DeviceSelection> selection;
  };

  struct WidePools {
    Labels labels;  // Of the node, when they were found.
    PoolList pools;
  };

  void read_slice(const std::string& name, std::set<std::string>& touched);
  DeviceChanges read_slices(std::string_view key);
  DeviceChanges read_rules_and_classes();
  void read_classes();
  void read_rules();
  void advance();
  void rebuild(const std::string& key, DeviceChanges& changes);
  void link(const DevicePool& pool, bool is_added);
  void count_tariffs(const DevicePool& pool, int sign);
  void apply_rules(DevicePool& pool) const;
  void classify(PoolDevice& device) const;
  Amount count_selected(const DeviceSelection& selection, const NodeSpec& node) const;
  const PoolList& local_pools_of(const NodeSpec& node) const;
  const PoolList& wide_pools_of(const NodeSpec& node) const;

  const Catalog& catalog_;
  std::vector<DeviceResource> resources_;
  std::uint64_t version_ = 1;
  std::uint64_t counting_version_ = 1;
  std::map<std::string, std::int64_t> devices_by_tariff_;

  std::vector<std::shared_ptr<const DeviceSelection>> counted_by_;  // For each resource. Null if its class is missing.
  std::vector<TaintRule> rules_;
  std::map<std::string, Server, std::less<>> servers_;  // By extended resource.

  TextTable<std::string> pool_of_slice_;
  std::map<std::string, DevicePool::Slices> slices_;  // By pool.
  TextTable<DevicePool> pools_;
  TextIndex<std::string, PoolList> local_;  // By node.
  PoolList wide_;

  mutable DeviceSelections selections_;
  mutable TextIndex<std::string, WidePools> wide_by_node_;
  mutable std::map<std::uint64_t, std::vector<const PoolDevice*>> samples_;
};

}  // namespace rota
