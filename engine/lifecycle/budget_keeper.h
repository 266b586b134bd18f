#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "engine/journal/journal.h"
#include "engine/model/agenda.h"

namespace rota {

struct BudgetRecord;
struct BudgetStatus;

// Logs when a budget reaches its warning level, is spent, and no longer is; and warns the applications that are
// submitted under one that is past its warning level.
class BudgetKeeper : public Observer {
 public:
  explicit BudgetKeeper(Journal& journal) : journal_(journal) { touch_all(); }

  // Due before anything is allocated, and again afterwards, since that changes the rates.
  void fire();
  std::optional<Time> next_due() const { return checks_.next(); }
  // When pods that wait for a new period can next go on.
  std::optional<Time> next_renewal() const;

  void pod_changed(const Pod& pod, const PodBefore& before) override;
  void app_changed(const App& app) override;
  void app_placed(const App& app) override { welcome(app); }
  void app_commanded(const App& app, const Queue& leaf_before) override;
  void queue_changed(const Queue& queue) override;
  void config_changed() override { touch_all(); }

 private:
  using Spender = std::pair<std::string, std::string>;  // A queue, and a user or none.

  void touch_all();
  void touch_over(const App& app);
  void welcome(const App& app);
  void check(const Spender& spender);
  void mark(const BudgetStatus& budget, const BudgetRecord& logged, bool is_in_use);
  void log(const BudgetStatus& budget, BudgetMark mark);
  void warn(const App& app);

  Journal& journal_;
  std::set<Spender> changed_;
  Agenda<Spender> checks_;
  std::set<Spender> holding_;  // Those with a budget that holds pods now, and will let them go when its period ends.
  std::vector<AppId> newcomers_;
};

}  // namespace rota
