#include "engine/preemption/device_demands.h"

#include <algorithm>
#include <set>

#include "engine/lifecycle/device_keeper.h"
#include "engine/planner/planner.h"
#include "engine/queues/budget_holds.h"
#include "engine/queues/models.h"

namespace rota {
namespace {

// A request has only what a pod's own claims cost on its node.
Resources cost_beyond_requests(const DeviceBooks& books, const Group& group) {
  Resources cost;
  std::set<std::string_view> counted;
  for (const Pod* pod : group.members()) {
    const DeviceAsk* ask = books.ask_of(*pod);
    if (ask == nullptr) continue;
    Resources own = pod->needs().devices->counted * -1;
    for (const ClaimAsk& claim : ask->claims) {
      if (!claim.is_extended && counted.insert(claim.key).second) own += claim.least;
    }
    cost += own;
  }
  Resources beyond;
  beyond.raise_to(cost);
  return beyond;
}

}  // namespace

std::vector<DeviceDemand> find_device_demands(const Decisions& decisions, const Group& group) {
  if (!may_have_devices(group)) return {};
  const bool has_claims = std::ranges::any_of(group.members(), &Pod::uses_device_claims);
  const Resources request = group.request() + cost_beyond_requests(decisions.devices.books(), group);
  std::set<std::string, std::less<>> listed;
  for (const Queue* queue = group.app().queue; queue != nullptr; queue = queue->parent) {
    add_listed_models(*queue->config, listed);
  }
  const Resources models = request - without_models(request);
  std::erase_if(listed, [&](const std::string& model) {
    const auto is_settled = [&](const auto& entry) { return without_model(entry.first) == without_model(model); };
    return std::ranges::any_of(models.extended(), is_settled) || !(has_claims || request.find(without_model(model)));
  });
  if (listed.empty() && !has_claims) return {};

  DeviceDemand unlisted{request};
  for (const std::string& model : listed) unlisted.rule.allowance.set(model, 0);
  const std::vector<std::string> spent = spent_models(group.first());
  std::vector<DeviceDemand> demands{unlisted};
  for (const std::string& model : listed) {
    const Amount amount = request.get(without_model(model));
    if (amount <= 0 || std::ranges::binary_search(spent, model)) continue;
    DeviceDemand& demand = demands.emplace_back(unlisted);
    demand.request.set(model, amount);
    demand.rule.allowance.set(model, amount);
    demand.rule.only = model;
  }
  return demands;
}

bool must_wait_its_turn(const DeviceDemand& demand, const Group& group, const std::map<PodId, const Pod*>& preemptors) {
  return without_models(demand.request) != without_models(group.request()) &&
         std::ranges::any_of(preemptors, [&group](const auto& entry) {
           return entry.second->uses_device_claims() && entry.second->app->queue == group.app().queue;
         });
}

}  // namespace rota
