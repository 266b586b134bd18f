#pragma once

#include <string>
#include <unordered_map>

#include "engine/lifecycle/transitions.h"
#include "engine/model/agenda.h"

namespace rota {

struct TimeGrant {
  RunTime run_time;
  std::string refusal;  // Set if it states more than its queue's maximum.
};

// What a live real pod would have got in that leaf, at the state's time.
TimeGrant grant_anew(const State& state, const Pod& pod, const Queue& leaf);

// Gives the pods of an application that has just come to its leaf, and are all Pending, that leaf's limits.
void reset_run_times(Journal& journal, const App& app);

// Gives real pods their limits and predictions, and deletes those that reach a limit which no kubelet enforces.
class TimeLimits : public Observer {
 public:
  // With `observing`, limits are logged but end no pod.
  TimeLimits(Journal& journal, Transitions& transitions, bool observing);

  // For a pod that is about to join the application.
  TimeGrant grant(const App& app, const PodObject& object) const;
  // Logs a limit that the object lowers, or no longer leaves to the kubelet. If `may_warn`, one that cannot be read
  // gets a Warning Event, once.
  void follow(const Pod& pod, const PodObject& object, bool may_warn);
  void end_if_due(const Pod& pod);

  void fire();
  std::optional<Time> next_due() const { return ends_.next(); }

  void pod_changed(const Pod& pod, const PodBefore& before) override;

 private:
  std::optional<Time> end_of(const Pod& pod) const;

  Journal& journal_;
  Transitions& transitions_;
  bool observing_;
  Agenda<PodId> ends_;
  std::unordered_map<PodId, std::string> warnings_;  // The last for each live pod that has had one.
};

}  // namespace rota
