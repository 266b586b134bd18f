#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <vector>

#include "engine/journal/ports.h"
#include "engine/projector/state.h"

namespace rota {

// What a pod was before an event. All is unset for a pod that the event added.
struct PodBefore {
  std::optional<PodState> state;
  const App* app = nullptr;
  const Node* node = nullptr;
  const Node* reserved_node = nullptr;
  ReservationKind reservation{};
  ShapeId shape_id{};
  Shared<PodShape> shape;
  Labels labels;
  Shared<std::vector<ClaimUse>> claims;
  Shared<VolumePlan> volume_plan;
  GroupId group{};
  Pick pick = Pick::None;
  bool awaits_claims = false;
  Shared<DevicePlan> device_plan;
};

// Keeps a scheduling index in step with the state. It must not record events from these calls.
class Observer {
 public:
  virtual ~Observer() = default;
  // After any event about the pod, except PodForgotten.
  virtual void pod_changed(const Pod& /*pod*/, const PodBefore& /*before*/) {}
  virtual void pod_forgetting(const Pod& /*pod*/) {}
  virtual void pod_forgotten(PodId /*pod*/) {}
  // After any event about the application itself, except WaitingSet and its expiry.
  virtual void app_changed(const App& /*app*/) {}
  // After one that stayed New has got its queue.
  virtual void app_placed(const App& /*app*/) {}
  // After any event about the group itself, except its definition and its removal.
  virtual void group_changed(const PodGroup& /*group*/) {}
  // After a command about it, or the end of its hold, and before app_changed().
  virtual void app_commanded(const App& /*app*/, const Queue& /*leaf_before*/) {}
  // After it is paused or resumed.
  virtual void pause_changed(const Queue& /*queue*/) {}
  // After a budget of the queue, or of that user in it, has become spent or ceased to be.
  virtual void budget_changed(const Queue& /*queue*/, const std::string& /*user*/) {}
  // After it is added or updated, and when what is held on it for a group changes.
  virtual void node_changed(const Node& /*node*/) {}
  virtual void node_removing(const Node& /*node*/) {}
  // After a dynamic queue is created or changed.
  virtual void queue_changed(const Queue& /*queue*/) {}
  virtual void queue_removing(const Queue& /*queue*/) {}
  // After one is ordered, and before it ends.
  virtual void release_ordered(const ClaimRelease& /*release*/) {}
  virtual void release_ending(const ClaimRelease& /*release*/) {}
  // After ConfigAccepted, which may change every queue.
  virtual void config_changed() {}
  // After objects of this kind changed in the catalog. `key` is the one that did, or empty if any may have.
  virtual void catalog_changed(Kind /*kind*/, std::string_view /*key*/) {}
};

// How decisions are written down: each event is applied at once, shown to the observers, and kept for the next frame.
class Journal {
 public:
  explicit Journal(State state) : state_(std::move(state)), now_(state_.time) {}

  const State& state() const { return state_; }
  Time now() const { return now_; }

  // Returns the event's sequence number, which is the id of whatever it defines.
  template <std::convertible_to<Event> T>
  Seq record(T&& event) {
    if (frame_.events.empty()) open_frame();
    apply_and_announce(frame_.events.emplace_back(std::forward<T>(event)));
    return state_.seq;
  }

  // Held back until the events recorded so far are durable.
  template <std::convertible_to<Action> T>
  void perform(T&& action, Ticket ticket = 0) {
    effects_.emplace_back(ticket, std::forward<T>(action));
  }
  void reserve_effects(std::size_t more) { effects_.reserve(effects_.size() + more); }

  // Observers are called in the order in which they were added, and must outlive every later record().
  void add_observer(Observer& observer) { observers_.push_back(&observer); }
  void announce_catalog_change(Kind kind, std::string_view key);

  // Only between frames. Time never goes back.
  void advance_to(Time now);
  void set_pod_watch_version(std::string_view version) { pod_watch_version_ = version; }
  std::size_t uncommitted_events() const { return frame_.events.size(); }

  // Ends the frame, if it has events, and submits it.
  void commit(Log& log);
  // Only after commit().
  std::vector<Effect> take_effects();

 private:
  void open_frame();
  void apply_and_announce(const Event& event);

  State state_;
  Time now_;
  std::string pod_watch_version_ = state_.pod_watch_version;
  Frame frame_;
  std::vector<Effect> effects_;
  std::vector<Observer*> observers_;
};

inline PodReference reference_to(const Pod& pod) { return {pod.spec.name_space, pod.spec.name, pod.spec.uid}; }

}  // namespace rota
