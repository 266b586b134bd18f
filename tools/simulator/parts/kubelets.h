#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "tools/simulator/parts/store.h"

namespace rota::simulated {

// Starts, ends and stops the pods of every node, and collects those whose node is gone.
class Kubelets {
 public:
  // How long a kubelet takes to start a pod, to refuse one, or to stop one that states no grace period.
  static constexpr Duration kDelay = std::chrono::milliseconds(100);
  static constexpr Duration kOrphanDelay = std::chrono::minutes(1);

  Kubelets(Calendar& calendar, Store& store, std::vector<std::string>& overcommits)
      : calendar_(&calendar), store_(&store), overcommits_(&overcommits) {}

  void observe(const PodObject& pod, bool gone);
  void observe(const NodeObject& node, bool gone);

 private:
  enum class Ending : std::uint8_t { ByItself, Stopped, AtDeadline, Dropped };

  struct Guest {
    std::string key;
    Shared<PodShape> charge;  // Unset if it was refused.
    Time arrived;
    std::optional<Time> started;
    std::optional<Time> told_to_stop;
    std::optional<Time> expiry;  // Of its activeDeadlineSeconds.
    Calendar::Timer timer;
  };
  struct Host {
    Resources used;
    std::map<std::string, Guest> guests;  // By UID.
    Calendar::Timer orphan_timer;
  };

  static PodEnd report_of(const PodObject& pod, const Conduct& conduct, Ending ending);
  bool admits(const Host& host, const PodObject& pod);
  void release(const PodObject& pod);
  void plan(const std::string& node, const std::string& uid, Guest& guest);
  void end(const std::string& key, Ending ending);
  void collect_orphans(const std::string& node);

  Calendar* calendar_;
  Store* store_;
  std::vector<std::string>* overcommits_;
  std::map<std::string, Host> hosts_;  // Only those with guests.
};

}  // namespace rota::simulated
