#pragma once

#include <bitset>

#include "engine/lifecycle/config_keeper.h"
#include "engine/lifecycle/early_pods.h"
#include "engine/lifecycle/namespace_quotas.h"
#include "engine/lifecycle/pod_intake.h"

namespace rota {

// Logs the facts that the cluster reports. Until every kind has been listed it only collects them, so that what it
// logs does not depend on which list came first.
class Intake {
 public:
  Intake(Journal& journal, Transitions& transitions, TimeLimits& limits, Catalog& catalog, const LoopOptions& options,
         IntakeHost& host);

  void take_in(Observed&& observed);
  void take_in(Listed listed);
  void take_in(QueuesFileRead file);

  GroupIntake& groups() { return pods_.groups(); }
  const GroupIntake& groups() const { return pods_.groups(); }
  DeviceKeeper& devices() { return pods_.devices(); }
  bool is_caught_up() const { return caught_up_; }
  const HeldPods& held_pods() const { return pods_.held(); }

 private:
  void catch_up_if_listed();
  void attach();
  void check_cluster() const;
  void reconfigure();
  void put_node(const NodeObject& object);
  void remove_node(std::string_view name);
  void remove_nodes_but(const ByName<NodeObject>& listed);
  void follow_nomination(const PodObject& object, bool gone);
  void take_in_pod(const Observed& observed);
  void take_in_pods(Listed listed);
  void catalog_changed(Kind kind, const std::string& key);

  Journal& journal_;
  Catalog& catalog_;
  const LoopOptions& options_;
  IntakeHost& host_;
  ConfigKeeper config_;
  PodIntake pods_;
  NamespaceQuotas quotas_{journal_, catalog_};

  bool caught_up_ = options_.is_forecast;
  std::bitset<kNames<Kind>.size()> listed_;
  ByName<NodeObject> early_nodes_;
  EarlyPods early_pods_{journal_.state()};
};

}  // namespace rota
