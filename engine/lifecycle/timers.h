#pragma once

#include <string>

#include "engine/lifecycle/loop_options.h"
#include "engine/lifecycle/transitions.h"
#include "engine/model/agenda.h"

namespace rota {

// Ends Completing applications, expires finished ones, and removes queues that are no longer needed.
class Timers : public Observer {
 public:
  // With `observing`, leftover placeholders are awaited but not deleted.
  Timers(Journal& journal, Transitions& transitions, const LoopOptions& options);

  void fire();
  // All but expiry.
  std::optional<Time> next_due() const { return earliest(completions_.next(), queue_removals_.next()); }
  std::optional<Time> next_expiry() const;

  void app_changed(const App& app) override;
  void queue_changed(const Queue& queue) override { plan_removal(queue); }
  void app_commanded(const App& /*app*/, const Queue& leaf_before) override { plan_removal(leaf_before); }
  void pause_changed(const Queue& queue) override { plan_removal(queue); }
  void config_changed() override;

 private:
  void plan_deadline(const App& app);
  void plan_removal(const Queue& queue);
  void plan_all_removals();

  Journal& journal_;
  Transitions& transitions_;
  const LoopOptions& options_;
  Agenda<AppId> completions_;
  Agenda<std::string> queue_removals_;
};

}  // namespace rota
