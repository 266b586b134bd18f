#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/journal/ports.h"
#include "tools/simulator/script.h"

namespace rota {

inline constexpr Time kVirtualStart = std::chrono::sys_days(std::chrono::year(2026) / 1 / 1);

// The number of every command that the built-in cluster asks for. No other asker may use it.
inline constexpr std::uint64_t kScriptedCommand = 0;

// A Kubernetes cluster in memory: an API server, kubelets and controllers, playing a script. It has no clock or thread,
// and equal calls give equal results. One thread at a time may use it.
//
// To drive it, give the loop list_all(). Then, again and again: advance_to(now), give the loop take_inputs(), and
// unless has_inputs(), wait for the earlier of next_change() and the loop's next turn. Each batch of inputs
// goes through with_commands().
class SimulatedCluster : public Cluster {
 public:
  // Gets the scheduler's notices, and the cluster's own about objects that it refused and commands that were not done.
  using NoticeSink = std::function<void(const Notice&)>;
  using AnswerSink = std::function<void(const CommandResult&)>;

  // What the script submits at 0s exists once this returns, and is in the lists but not in the inputs.
  SimulatedCluster(Script script, Time start, NoticeSink notices = {});
  ~SimulatedCluster() override;

  Time now() const;
  // Plays all that happens up to and including `time`. An earlier time changes nothing.
  void advance_to(Time time);
  // When it next does something by itself.
  std::optional<Time> next_change() const;
  // Plays a further script, whose times count from now.
  void play(Script script);
  // Creates or updates an object now, as it is. Unlike play(), this keeps nothing about it.
  void submit(Manifest manifest);
  // Deletes an object now, as kubectl does.
  void remove(Kind kind, std::string_view name_space, std::string_view name);
  // Frees the memory of a pod that has ended, and tells nobody: no watch, and no controller.
  void drop_pod(std::string_view name_space, std::string_view name);
  // Evicts a pod now, as kubectl drain does.
  void evict(std::string_view name_space, std::string_view name);

  // Takes a kind's CRD, or the right to read it, away, or gives it back. Its objects are only hidden meanwhile. The
  // scheduler gets a new list.
  void set_absence(Kind kind, Absence absence);

  // The controller of ResourceClaims reacts this late from now on.
  void delay_claim_controller(Duration delay);

  // Someone gives the scheduler a command now. It does not pass through the API server, and waits while none runs.
  void ask(CommandRequest request, AnswerSink on_answer);
  bool has_commands() const;
  // Puts those that wait behind `inputs`, so that they find what happened at their moment and precede its decisions.
  std::vector<Input> with_commands(std::vector<Input> inputs);
  // For a new scheduler: the commands that the last left unanswered wait again.
  void repeat_commands();

  // The effects happen at once.
  void perform(std::vector<Effect> effects) override;

  // Watch events and answers since the last call, in order.
  std::vector<Input> take_inputs();
  bool has_inputs() const;

  std::uint64_t version() const;  // The newest resource version.
  Listed list(Kind kind) const;
  // Also while their kind is hidden.
  std::vector<Object> objects(Kind kind) const;
  // A Listed for each kind.
  std::vector<Input> list_all() const;

  // Each is null if there is none, and valid until the cluster changes.
  const PodObject* find_pod(std::string_view name_space, std::string_view name) const;
  const Object* find(Kind kind, std::string_view name_space, std::string_view name) const;
  // A sentence for each bound pod that a kubelet refused for lack of room.
  const std::vector<std::string>& overcommits() const;

  // As with etcd: restore() goes back to the last back_up(), resource versions included, and tells no watch. The
  // clock and the script go on.
  void back_up();
  void restore();

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace rota
