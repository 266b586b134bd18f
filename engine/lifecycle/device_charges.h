#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>

#include "engine/lifecycle/shape_table.h"

namespace rota {

// `stated` has nothing that Rota counts.
Shared<PodShape> with_devices(const Shared<PodShape>& stated, ShapeDevices devices);
Shared<PodShape> as_stated(const Shared<PodShape>& shape);

// Keeps the requests of the pods that hold nodes equal to what they state, their models, and the claims that they pay
// for. A claim is paid for by the pod that has held it longest, and by another scheduler's only if none of ours has it.
class DeviceCharges {
 public:
  DeviceCharges(Journal& journal, ShapeTable& shapes);

  // Logs the pod's shape with these devices, unless it has them.
  void recount(const Pod& pod, ShapeDevices devices);
  // For a pod that has just come to its node: it is charged for the models of what it states, and for its claims.
  void charge(const Pod& pod, const Resources& models);
  // Whether it has been charged a model for what it states.
  bool has_models(const Pod& pod) const { return !models_of(pod).empty(); }
  // `claim` is in its plan.
  bool pays_for(const Pod& pod, const ClaimPlan& claim) const;

  // After its plan has changed. This records nothing.
  void note_plan(const Pod& pod, const Shared<DevicePlan>& before);
  bool has_news() const { return !unsettled_.empty(); }
  // Moves the charges of the claims whose payer has changed. It must come in the frame of that change.
  void settle();

 private:
  using Seniority = std::tuple<bool, Time, PodId>;
  struct Sharers {
    std::set<Seniority> all;
    // The first. Of those that came in one instant, only it was held to its limits, and it need not be the oldest.
    Seniority payer;
  };

  static Seniority seniority_of(const Pod& pod) { return {pod.is_foreign(), pod.allocated, pod.id}; }
  static std::string key_of(const Pod& pod, const ClaimPlan& claim);
  void find_payers();
  void join(const Pod& pod, const ClaimPlan& claim);
  void leave(const Pod& pod, const ClaimPlan& claim);
  Resources due_from(const Pod& pod) const;
  Resources models_of(const Pod& pod) const;

  Journal& journal_;
  ShapeTable& shapes_;
  std::map<std::string, Sharers> holders_;  // By claim.
  std::unordered_map<PodId, Resources> paid_;
  std::set<PodId> unsettled_;
};

}  // namespace rota
