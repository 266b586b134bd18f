#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/projector/accounts.h"
#include "engine/projector/spending.h"
#include "engine/projector/state.h"

// What queues and users have used, where fair share or a budget asks. Read it through engine/queues/past_shares.h and
// engine/queues/budgets.h.

namespace rota {

struct MeterRecord {
  std::string queue;
  std::string user;  // Empty for the queue as a whole.
  std::optional<AccountRecord> account;
  std::optional<SpendingRecord> spending;
};

struct QueueMeters {
  MeterRecord own;
  ByName<MeterRecord> users;
};

struct Meters {
  ByName<QueueMeters> queues;  // By path. Those of a dynamic queue stay when it goes.
};

// Null if there is none. The queue need not exist.
const MeterRecord* find_meter(const State& state, std::string_view queue, std::string_view user);
const MeterRecord* find_meter(const Queue& queue, std::string_view user);

// What the pods that it counts hold now.
const Resources& held_under(const Queue& queue, std::string_view user);
const Resources& held_under(const State& state, const MeterRecord& meter);

// Calls visit(meter) for each that has an account or a budget: by queue, and its own before its users'.
template <typename Visit>
void for_each_meter(const State& state, Visit visit) {
  if (!state.meters) return;
  for (const auto& [path, meters] : state.meters->queues) {
    if (meters.own.account || meters.own.spending) visit(meters.own);
    for (const auto& [user, meter] : meters.users) visit(meter);
  }
}

// Calls visit(queue, meter) for each that counts the pods of an application in a queue, from its leaf up.
template <typename Visit>
void for_each_meter_over(const App& app, Visit visit) {
  for (const Queue* queue = app.queue; queue != nullptr; queue = queue->parent) {
    if (queue->meters == nullptr) continue;
    visit(*queue, queue->meters->own);
    if (queue->meters->users.empty()) continue;
    const auto found = queue->meters->users.find(app.spec->user);
    if (found != queue->meters->users.end()) visit(*queue, found->second);
  }
}

// Whether it is a leaf whose applications go by their users' past shares.
inline bool orders_users(const QueueConfig& queue) {
  const FairShare& rules = *queue.policy.fair_share;
  return rules.orders_users && rules.half_life > Duration::zero() && !queue.parent;
}

}  // namespace rota
