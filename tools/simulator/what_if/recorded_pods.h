#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "tools/simulator/what_if/node_changes.h"
#include "tools/simulator/what_if/rebuilt_groups.h"
#include "tools/simulator/what_if/recorded_devices.h"
#include "tools/simulator/what_if/timeline.h"

namespace rota::what_if {

// Follows each real pod of a log from its arrival, and spools its fate once the log can say no more of it.
class RecordedPods {
 public:
  // The references must outlive it.
  RecordedPods(Recording& recording, Timeline& timeline, const NodeFilter& nodes, RecordedDevices& devices,
               GroupObjects& groups, std::string scheduler_name, Time log_end);

  // These take the pod as it is after the event.
  void note_arrival(const Pod& pod);
  void note_change(const Pod& pod);
  void note_devices(const Pod& pod);
  // These take it as it is before.
  void note_move(const State& state, const Pod& pod, const PodMoved& move);
  void note_doom(const Pod& pod, const Doom& doom);
  void note_overdue(const Pod& pod);
  void note_forgetting(const Pod& pod);

  void end_frame();
  bool has_live_pods() const { return live_pods_ > 0; }
  // Spools the rest, and remarks on pods that cannot be played as they were.
  void finish(Output& output);

 private:
  // A pod of which the log may yet say more.
  struct Life {
    PodIndex index = 0;
    Fate fate;
    RecordedDevices::Story devices;
    Time arrived;
    std::optional<Time> placed;
    std::optional<Time> told_to_stop;
    bool is_live = true;
    bool is_deleted = false;  // Or Rota deletes it, which is a decision and so no step.
  };

  Life* life_of(const Pod& pod);
  Life* creator_of(const Pod& pod);
  void add_step(Life& life, Time time, Deed deed) const;
  void note_placement(Life& life) const;
  bool keep_on(const Node& node, Fate& fate) const;
  void note_return(Life& life);
  void note_deletion(Life& life, Time time) const;
  void note_limit(const Pod& pod, Duration held, Fate& fate);
  void write(Life& life);

  Recording& recording_;
  Timeline& timeline_;
  const NodeFilter& nodes_;
  RecordedDevices& devices_;
  GroupObjects& groups_;
  std::string scheduler_name_;
  Time log_end_;
  std::unordered_map<std::string, Life> lives_;  // By UID.
  std::vector<std::string> forgotten_;           // In this frame.
  PodIndex next_index_ = 0;
  std::size_t live_pods_ = 0;
  std::size_t pods_with_claims_ = 0;
  std::size_t pods_cut_short_ = 0;  // By their queue's limit, so how long they needed is unknown.
  std::size_t pods_left_out_ = 0;
};

}  // namespace rota::what_if
