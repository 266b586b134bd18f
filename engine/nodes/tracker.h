#pragma once

#include <vector>

#include "engine/journal/journal.h"
#include "engine/nodes/fit_class.h"

namespace rota {

// Builds the indexes from the state, and keeps them in step with events and trials.
class Tracker {
 public:
  explicit Tracker(Indexes& indexes);

  // As the Observer's functions of these names.
  void pod_changed(const Pod& pod, const PodBefore& before);
  void node_changed(const Node& node);
  void node_removing(const Node& node);
  void catalog_changed(Kind kind, std::string_view key);
  // Reservations may yield to other pods than before.
  void priorities_changed();
  // Opens the nodes whose devices have been freed or added.
  void open_for_devices();
  // A quota may allow more devices than before.
  void allowances_eased();

  // A step of a trial.
  void move(const Pod& pod, Whereabouts to);
  std::size_t trial_steps() const { return steps_.size(); }
  void undo_trial_steps(std::size_t down_to);

  // The nodes that may take a pod which they refused at the last call, and how often one has ever come to be so.
  std::vector<Slot> take_opened();
  std::uint64_t openings() const { return openings_; }

 private:
  struct Step {
    const Pod* pod = nullptr;
    Whereabouts from;
  };

  void replace(const Resident& before, const Resident& after, bool trial);
  void count(const Resident& resident, int sign, bool trial);
  void count_neighbours_on(Slot slot, int sign);
  void move_without_step(const Pod& pod, const Whereabouts& from, Whereabouts to);
  void touch_promised_node(const Pod& pod);
  void read_nominees(Slot slot);
  void open(Slot slot);
  void open_all();
  void age_spares();

  Indexes& indexes_;
  NodeTable& table_;
  std::vector<Step> steps_;
  SlotSet opened_;
  std::uint64_t openings_ = 0;
  std::size_t reservations_ = 0;
  std::size_t spares_age_ = 0;
};

}  // namespace rota
