// How the Line follows what stops pods from outside: commands and spent budgets.

#include <ranges>
#include <utility>

#include "engine/queues/budget_holds.h"
#include "engine/schedule/line.h"

namespace rota {
namespace {

constexpr std::size_t kAppsRenewedPerTurn = 2048;

bool is_ready_to_go(Hold hold) {
  return hold == Hold::None || hold == Hold::Gang || hold == Hold::Holder || hold == Hold::Preempting;
}

}  // namespace

bool Line::catch_up() {
  if (repaused_queues_.empty() && changed_budgets_.empty() && apps_to_renew_.empty()) return true;
  for (const std::string& path : std::exchange(repaused_queues_, {})) plan_renewal(path, {""});
  renews_pods_ = renews_pods_ || !changed_budgets_.empty();
  for (const auto& [path, users] : std::exchange(changed_budgets_, {})) plan_renewal(path, users);
  for (std::size_t step = 0; step < kAppsRenewedPerTurn && !apps_to_renew_.empty(); ++step) {
    const auto applicant = applicants_.find(apps_to_renew_.back());
    const App* app = journal_.state().find_app(apps_to_renew_.back());
    if (renews_pods_ && applicant != applicants_.end() && app != nullptr) reconsider_pods(app->pods);
    renew(apps_to_renew_.back());
    apps_to_renew_.pop_back();
  }
  refresh();
  renews_pods_ = renews_pods_ && !apps_to_renew_.empty();
  return apps_to_renew_.empty();
}

void Line::plan_renewal(const std::string& path, const std::set<std::string>& users) {
  const Queue* queue = journal_.state().find_queue(path);
  if (queue == nullptr) return;
  const bool is_for_all = users.contains("");
  for_each_queue_under(*queue, [&](const Queue& each) {
    for (const auto& [id, app] : each.apps | std::views::reverse) {
      if (is_for_all || users.contains(app->spec->user)) apps_to_renew_.push_back(id);
    }
  });
}

void Line::renew(AppId app) {
  const auto found = applicants_.find(app);
  if (found == applicants_.end()) return;
  found->second.is_renewed = true;
  touch(found->second);
}

// Returns whether an ask is newly held, or no longer is.
bool Line::follow_budgets(Applicant& applicant, bool is_renewed) {
  const bool was_under = std::exchange(applicant.is_under_spent_budget, is_under_a_spent_budget(*applicant.app));
  if (!was_under && !applicant.is_under_spent_budget) return false;
  bool has_changed = false;
  const auto follow = [&has_changed](Ask& ask) {
    const bool is_held = !ask.pods.empty() && is_ready_to_go(ask.hold) && is_held_by_budget(ask.head());
    if (std::exchange(ask.is_over_budget, is_held) != is_held && ask.lane != nullptr) has_changed = true;
  };
  // Only a gang's exemption depends on the application's other pods.
  const bool may_have_gang = applicant.app->spec->gang || !journal_.state().groups.empty();
  if (is_renewed || may_have_gang || was_under != applicant.is_under_spent_budget) {
    for (auto& [key, ask] : applicant.asks) follow(ask);
  } else {
    for (Ask* ask : applicant.stale_asks) follow(*ask);
  }
  return has_changed;
}

void Line::budget_changed(const Queue& queue, const std::string& user) {
  if (needs_rebuild_) return;
  changed_budgets_[queue.path()].insert(user);
  wakeups_.note(Change::LimitEased);
}

}  // namespace rota
