#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "engine/projector/state.h"
#include "tools/simulator/what_if/rebuilt_devices.h"
#include "tools/simulator/what_if/steps.h"

namespace rota::what_if {

// Follows what a log says about devices: the slices of its nodes, and the claims of its pods.
class RecordedDevices {
 public:
  // What is known of one pod so far.
  struct Story {
    Resources least;  // What it would certainly cost while it waited.
    bool had_plan = false;
    bool has_cue = false;
    bool has_lost_devices = false;
  };

  void configure(const Configuration& config) { rebuilder_.configure(config.settings.device_resources()); }

  // What brings the node's slices up to date.
  std::vector<Deed> follow(const NodeSpec& node);
  std::vector<Deed> remove_node(const std::string& name);

  // For a pod that has come or changed, or has got a plan. Returns whether its claims come to exist now.
  bool follow(const Pod& pod, Story& story, Fate& fate);
  // For a pod of which the log says no more.
  void finish(const Story& story, Fate& fate);

  std::vector<DeviceClassObject> classes() const { return rebuilder_.classes(); }
  // How many ask for less than they did.
  std::size_t pods_with_lost_devices() const { return pods_with_lost_devices_; }

 private:
  struct Sharing {
    int pods = 0;
    bool is_shared = false;
  };

  void follow_plan(const Pod& pod, Story& story, Fate& fate);
  void note_served_requests(const Pod& pod, const Resources& charge);
  void leave_claims(Fate& fate);

  DeviceRebuilder rebuilder_;
  std::map<std::string, std::vector<ResourceSliceObject>> slices_;  // By node.
  std::map<std::string, Sharing> sharing_;                          // By the claim's name in the recording.
  std::size_t pods_with_lost_devices_ = 0;
};

}  // namespace rota::what_if
