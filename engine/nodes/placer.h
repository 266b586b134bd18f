#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/journal/journal.h"
#include "engine/model/catalog.h"
#include "engine/nodes/device_grant.h"
#include "engine/nodes/domain_tree.h"

namespace rota {

// Pods that every node treats alike: one shape, required node and set of claims, and one namespace and the same values
// for the label keys that any live selector reads. It must not outlive the Placer that made it.
class FitClass;
// The nodes that some classes could use if there were room. The same holds for its life.
class Reach;
class SettledUsage;
struct DeviceBooks;

// Why no node takes a pod.
struct Diagnosis {
  WaitReason reason = WaitReason::NoNodeFits;  // Or Volume, Device or Unsupported.
  std::string message;                         // "0/500 nodes fit: 480 lack cpu, 20 have taint gpu=true".
  std::string causes;                          // The same without the counts, to tell when it is worth rewriting.
  const void* suitable_nodes = nullptr;        // Equal for classes with the same node rules, while they live.
  std::size_t nodes_read = 0;
};

// Chooses nodes. It builds its indexes from the state, then keeps them in step as an Observer, which the owner
// registers. The state and the catalog must outlive it. Every `pod` below is Pending, and `fit` is its class.
class Placer : public Observer {
 public:
  // Without `devices` those are only counted.
  static std::unique_ptr<Placer> create(const State& state, const Catalog& catalog, DeviceBooks* devices = nullptr,
                                        const SettledUsage* settled = nullptr);

  virtual std::shared_ptr<FitClass> classify(const Pod& pod) = 0;
  // Changes when pods of one class may have come to differ, as when a selector reads a new label key. Then every pod
  // must be classified again before the next search. classify() itself never changes it.
  virtual std::uint64_t generation() const = 0;

  // The best node that passes every rule, by the pod's preferences and then the node order; null if there is none.
  // Room that other pods have reserved is not free, unless reservation_yields_to() says so. What is kept for another
  // member of its gang may be overlooked.
  virtual const Node* find_node(const Pod& pod, FitClass& fit) = 0;
  // The same, among the nodes that `admits` accepts. That must not search.
  using NodeFilter = std::function<bool(const Node&)>;
  virtual const Node* find_node_among(const Pod& pod, FitClass& fit, const NodeFilter& admits) = 0;
  // Whether this node passes every rule, in the same sense.
  virtual bool fits(const Pod& pod, FitClass& fit, const Node& node) = 0;
  // The same, but for resources and reservations.
  virtual bool fits_but_for_room(const Pod& pod, FitClass& fit, const Node& node) = 0;
  // Whether it passes the rules that no pod's coming or going can change: selectors, taints, the required node and
  // where the pod's volumes and devices can be. False for every node if the pod is unsupported or a claim is unusable.
  virtual bool suits(const Pod& pod, FitClass& fit, const Node& node) = 0;
  // Whether other pods can keep the class off a node in any way but by their requests.
  virtual bool heeds_other_pods(FitClass& fit) = 0;
  // Whether pods that are on other nodes do, as things stand.
  virtual bool heeds_other_nodes(FitClass& fit) = 0;
  // What is free on the node for this pod, net of reservations that do not yield to it. May be negative.
  virtual Resources room_for(const Pod& pod, const Node& node) = 0;
  // Whether the pod matches all these terms.
  virtual bool is_selected(const Pod& pod, const std::vector<AffinityTerm>& terms) const = 0;
  // Whether some node holds a pod that meets this one's required affinity.
  virtual bool has_partner(const Pod& pod, FitClass& fit) = 0;

  // It is valid until the next event.
  virtual const DomainTree& domains(const LevelList& levels) = 0;

  // What to bind or provision for the pod's unbound claims, on a node that fits. Empty if there are none.
  virtual std::vector<VolumeChoice> choose_volumes(const Pod& pod, const Node& node) = 0;
  // The devices that it would get there, and what they would cost. Unset if it needs none, or they do not fit.
  virtual Shared<DeviceGrant> choose_devices(const Pod& pod, const Node& node) = 0;
  // What the quotas leave of the resources whose charge depends on that choice. Devices beyond it fit nowhere.
  virtual Resources device_allowance(const Pod& pod) = 0;
  // Whether pods on other nodes may hold the class's claims, or take its devices.
  virtual bool shares_devices_afar(FitClass& fit) = 0;

  // Costs a pass over the nodes, unless the last one was for a class that every node fails in the same way.
  virtual Diagnosis diagnose(const Pod& pod, FitClass& fit) = 0;

  // The nodes that suit the class, as far as its node rules and its volumes' places say.
  virtual std::shared_ptr<Reach> reach_of(FitClass& fit) = 0;
  // Says that the class waits: find_node() has just failed, or else it `fits_somewhere` but may not go there. Whenever
  // a node comes to take it, take_woken() names the class, once, or else the reach that this returns, which then has
  // room for it. That is null if only the former can happen.
  virtual std::shared_ptr<Reach> park(FitClass& fit, bool fits_somewhere) = 0;
  // Until it is parked again, take_woken() also names it after any change of its claims, their use or their supply.
  virtual void watch_volumes(FitClass& fit) = 0;
  struct Woken {
    std::vector<const FitClass*> classes;
    std::vector<const Reach*> reaches;  // Those in which a node has changed for the better.
    std::vector<const Node*> nodes;     // Those nodes.
    bool other_pods_eased = false;      // Some affinity, anti-affinity or spread, perhaps far from where a pod moved.
  };
  virtual Woken take_woken() = 0;
  virtual bool has_room(Reach& reach, const Resources& request) = 0;
  // How often, up to `most`, the request fits in what is free in the reach, or in its part `among` some nodes.
  virtual std::int64_t count_room(const Reach& reach, const Resources& request, std::int64_t most,
                                  const std::vector<const Node*>* among = nullptr) = 0;
  // Counts the changes after which a node may take a pod that it refused: room is freed, a reservation ends, a node is
  // added or changed, or affinity, spread or volumes ease.
  virtual std::uint64_t openings() const = 0;

  // A what-if. Until it ends, the Placer answers as if these pods had come and gone. Trials may nest, and wake
  // nothing. No event may be recorded during one.
  class Trial {
   public:
    explicit Trial(Placer& placer) : placer_(placer), mark_(placer.trial_steps()) {}
    Trial(const Trial&) = delete;
    Trial& operator=(const Trial&) = delete;
    ~Trial() {
      placer_.undo_trial_steps(mark_);
      if (earlier_view_) placer_.device_view() = std::move(*earlier_view_);
    }

    // Puts a Pending pod on a node, in place of any reservation that it has, or puts back one that was removed.
    void add(const Pod& pod, const Node& node) { placer_.try_adding(pod, node); }
    // Takes a pod off the node that it holds, or was added to.
    void remove(const Pod& pod) { placer_.try_removing(pod); }
    // These two set the terms on which devices are chosen.
    void count_on_clearing() { view().counts_on_clearing = true; }
    void follow(ModelRule rule) { view().rule = Shared(std::move(rule)); }

   private:
    DeviceView& view() {
      if (!earlier_view_) earlier_view_ = placer_.device_view();
      return placer_.device_view();
    }

    Placer& placer_;
    std::size_t mark_;
    std::optional<DeviceView> earlier_view_;
  };

 private:
  virtual DeviceView& device_view() = 0;
  virtual std::size_t trial_steps() const = 0;
  virtual void try_adding(const Pod& pod, const Node& node) = 0;
  virtual void try_removing(const Pod& pod) = 0;
  virtual void undo_trial_steps(std::size_t down_to) noexcept = 0;
};

}  // namespace rota
