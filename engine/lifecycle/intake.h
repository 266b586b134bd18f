#pragma once

#include <bitset>
#include <functional>
#include <variant>
#include <vector>

#include "engine/lifecycle/config_keeper.h"
#include "engine/lifecycle/pod_intake.h"
#include "engine/loop/loop.h"

namespace rota {

// Logs the facts that the cluster reports. Until every kind has been listed it only collects them, so that what it
// logs does not depend on which list came first.
class Intake {
 public:
  struct Hooks {
    std::function<void(const Pod&, const PodObject&)> on_unbound;
    // Called between objects, where a frame may end.
    std::function<void()> on_pause;
    std::function<void(const Pod&, const PodObject&)> on_doomed;
    std::function<bool(const Pod&)> is_deletion_due;
  };

  Intake(Journal& journal, Transitions& transitions, Catalog& catalog, const LoopOptions& options, Hooks hooks);

  void take_in(Observed&& observed);
  void take_in(Listed listed);
  void take_in(QueuesFileRead file);

  bool is_caught_up() const { return caught_up_; }
  // Whether the pod's object names a node that is not known.
  bool is_on_unknown_node(const Pod& pod) { return pods_.held().find(pod.spec.uid) != nullptr; }

 private:
  void catch_up_if_listed();
  void attach();
  void check_cluster() const;
  void reconfigure();
  void put_node(const NodeObject& object);
  void remove_node(std::string_view name);
  void remove_nodes_but(const ByName<NodeObject>& listed);
  void take_in_pod(Observed& observed);
  void take_in_pods(Listed listed);
  void catalog_changed(Kind kind, const std::string& key);

  Journal& journal_;
  Catalog& catalog_;
  const LoopOptions& options_;
  std::function<void()> on_pause_;
  ConfigKeeper config_;
  PodIntake pods_;

  bool caught_up_ = false;
  std::bitset<kNames<Kind>.size()> listed_;
  ByName<NodeObject> early_nodes_;
  std::vector<std::variant<Observed, Listed>> early_pods_;
};

}  // namespace rota
