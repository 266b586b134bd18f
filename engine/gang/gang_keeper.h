#pragma once

#include <map>
#include <set>
#include <string>

#include "engine/lifecycle/transitions.h"
#include "engine/model/agenda.h"

namespace rota {

// A gang's life apart from where its pods go: ordering placeholders, completion, the timeout, and cleaning up.
class GangKeeper : public Observer {
 public:
  // With `observing`, it only notes when a gang is complete.
  GangKeeper(Journal& journal, Transitions& transitions, bool observing);

  // Takes the next step for each gang that has changed.
  void advance();
  // From where it stood, if it has run before.
  void start_clock(const App& app);
  void stop_clock(const App& app);
  // Withdraws the open orders, so that they are made again under other names.
  void order_anew(const App& app);
  // The server has refused a placeholder, so the application goes on as an ordinary one.
  void give_up(const App& app, const std::string& refusal);

  void fire_deadlines();
  std::optional<Time> next_due() const { return earliest(deadlines_.next(), awaiting_members_.next()); }

  void pod_changed(const Pod& pod, const PodBefore& before) override;
  void app_changed(const App& app) override;
  void budget_changed(const Queue& queue, const std::string& /*user*/) override { pause_changed(queue); }
  void pause_changed(const Queue& queue) override { repaused_queues_.insert(queue.path()); }

 private:
  void advance(const App& app);
  void follow_suspension(const App& app);
  void form_anew(const App& app, const Pod& founder);
  void gather(const App& app);
  void complete(const App& app, std::string reason);
  void order_missing(const App& app);
  void tidy_up(const App& app);
  void time_out(const App& app);
  void reject_waiting_pods(const App& app, Cause cause, const std::string& reason);
  void set_deadline(const App& app, std::optional<Time> deadline);

  Journal& journal_;
  Transitions& transitions_;
  bool observing_;
  std::set<AppId> changed_;
  std::set<std::string> repaused_queues_;
  Agenda<AppId> deadlines_;
  Agenda<AppId> awaiting_members_;
  // How many placeholders were live or ordered when a gang with open orders last had just those that it wants.
  std::map<AppId, std::int64_t> accounted_for_;
};

}  // namespace rota
