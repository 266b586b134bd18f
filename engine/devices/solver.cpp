#include "engine/devices/solver.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/devices/claim_plans.h"
#include "engine/devices/costs.h"
#include "engine/devices/lack.h"
#include "engine/devices/puzzle_builder.h"
#include "engine/devices/puzzle_search.h"
#include "engine/objects/digest.h"

namespace rota {
namespace {

// It has the form of a random UUID, which is all that the server asks.
std::string share_id_of(const ClaimAsk& claim, std::size_t position) {
  const std::string hex = digest_of(fmt::format("{} {} {}", claim.key, claim.uid, position));
  return fmt::format("{}-{}-4{}-8{}-{}", hex.substr(0, 8), hex.substr(8, 4), hex.substr(12, 3), hex.substr(15, 3),
                     hex.substr(18, 12));
}

}  // namespace

class DeviceSolver::Impl {
 public:
  Impl(const DeviceInventory& inventory, const DeviceLedger& ledger)
      : inventory_(inventory), ledger_(ledger), builder_(inventory, ledger, puzzle_), search_(puzzle_) {}

  bool solve(const DeviceAsk& ask, const NodeSpec& node, const DeviceTerms& terms) {
    ask_ = &ask;
    node_ = &node;
    terms_ = terms;
    requests_.clear();
    standings_.clear();
    spent_ = {};
    for (const ClaimAsk& claim : ask.claims) {
      blamed_ = &claim;
      standings_.push_back(claim.is_own ? DeviceLedger::Standing{} : ledger_.standing_of(claim, terms.time));
      failure_ = claim.is_own ? Failure::None : check(claim, standings_.back());
      if (failure_ != Failure::None) return false;
    }
    failure_ = terms.allowance != nullptr && spent_.first_over(*terms.allowance, {}) ? Failure::Allowance : allocate();
    return failure_ == Failure::None;
  }

  DevicePlan plan() const {
    DevicePlan plan;
    for (std::size_t index = 0; index < ask_->claims.size(); ++index) {
      const ClaimAsk& claim = ask_->claims[index];
      ClaimPlan made =
          is_allocated(standings_[index]) ? plan_of_existing(claim, standings_[index]) : plan_of_new(index);
      if (!claim.is_extended || !made.devices.empty()) plan.claims.push_back(std::move(made));
    }
    return plan;
  }

  Resources charge() const {
    Resources charge = spent_;
    if (requests_.empty()) return charge;
    for (const puzzle::Search::Pick& pick : search_.picks()) {
      const WishAsk& wish = wish_of(pick);
      const PoolDevice& device = *builder_.offer_of(puzzle_.options[pick.option]).device;
      device.price(wish.capacity, costs_);
      for_each_charge(wish, device, costs_, [&charge](std::string_view resource, Amount amount) {
        charge.set(resource, charge.get(resource) + amount);
      });
    }
    return charge;
  }

  bool gave_up() const { return failure_ == Failure::Steps; }

  std::string lack() { return cause(); }

 private:
  enum class Failure : std::uint8_t { None, Elsewhere, Full, Clearing, Allowance, Devices, TooMany, Steps };

  static bool is_allocated(const DeviceLedger::Standing& standing) {
    return standing.shown != nullptr || standing.planned != nullptr;
  }

  Failure check(const ClaimAsk& claim, const DeviceLedger::Standing& standing) {
    if (standing.is_clearing) return Failure::Clearing;
    if (!is_allocated(standing)) return claim.can_be_allocated ? Failure::None : Failure::Clearing;
    const bool is_here =
        standing.shown != nullptr ? suits(*standing.shown, *node_) : suits(inventory_, *standing.planned, *node_);
    if (!is_here) return Failure::Elsewhere;
    if (standing.is_full) return Failure::Full;
    if (standing.planned == nullptr && terms_.time != DeviceTime::Empty)
      spent_ += plan_of_existing(claim, standing).charge;
    return Failure::None;
  }

  Failure allocate() {
    for (puzzle::Index index = 0; index < ask_->claims.size(); ++index) {
      if (is_allocated(standings_[index])) continue;
      blamed_ = &ask_->claims[index];
      const std::size_t earlier = requests_.size();
      for (const RequestAsk& request : blamed_->requests) {
        if (blamed_->is_extended && is_stated_by(*node_, request.wishes.front().extended_resource)) continue;
        if (requests_.empty()) builder_.start(*node_, terms_, spent_);
        if (requests_.size() == earlier) builder_.start_claim(*blamed_, index);
        blamed_request_ = requests_.emplace_back(&request);
        if (!builder_.add(request)) return Failure::Devices;
      }
    }
    if (requests_.empty() || search_.run()) return Failure::None;
    blamed_ = &ask_->claims[puzzle_.requests[search_.blamed_request()].claim];
    blamed_request_ = requests_[search_.blamed_request()];
    if (search_.asks_too_many()) return Failure::TooMany;
    return search_.gave_up() ? Failure::Steps : Failure::Devices;
  }

  // What it was charged when it was first held stays its charge.
  ClaimPlan plan_of_existing(const ClaimAsk& claim, const DeviceLedger::Standing& standing) const {
    if (standing.planned != nullptr &&
        (standing.shown == nullptr || has_same_devices(*standing.planned, *standing.shown))) {
      ClaimPlan plan = *standing.planned;
      plan.was_allocated = standing.shown != nullptr;
      return plan;
    }
    return plan_of_allocated(inventory_, *inventory_.catalog().find<ResourceClaimObject>(claim.key));
  }

  const WishAsk& wish_of(const puzzle::Search::Pick& pick) const {
    return requests_[pick.request]->wishes[search_.demand_of(pick.request).place];
  }

  ClaimPlan plan_of_new(std::size_t index) const {
    const ClaimAsk& claim = ask_->claims[index];
    ClaimPlan plan{.name = claim.name, .uid = claim.uid, .is_extended = claim.is_extended};
    if (requests_.empty()) return plan;
    for (const puzzle::Search::Pick& pick : search_.picks()) {
      if (puzzle_.requests[pick.request].claim != index) continue;
      const WishAsk& wish = wish_of(pick);
      const auto [pool, device] = builder_.offer_of(puzzle_.options[pick.option]);
      DeviceChoice choice{wish.spec.name, pool->driver, pool->name, device->listed->name, wish.spec.admin_access};
      if (device->listed->is_shareable) {
        choice.share_id = share_id_of(claim, plan.devices.size());
        choice.consumed = consumed_by(wish, *device);
      } else if (!choice.admin_access) {
        choice.resource = device->resource;
        choice.model = device->model;
      }
      if (claim.is_extended) plan.charge += extended_charge_of(choice, wish.extended_resource);
      plan.devices.push_back(std::move(choice));
    }
    if (!claim.is_extended) plan.charge = charge_of(plan.devices);
    return plan;
  }

  Labels consumed_by(const WishAsk& wish, const PoolDevice& device) const {
    device.price(wish.capacity, costs_);
    std::vector<Label> consumed;
    consumed.reserve(costs_.size());
    for (std::size_t index = 0; index < costs_.size(); ++index) {
      consumed.push_back({device.capacities[index].name, format_thousandths(costs_[index])});
    }
    return Labels(std::move(consumed));
  }

  std::string cause() const {
    if (failure_ == Failure::Elsewhere) return "are out of reach of the devices of claim " + blamed_->label;
    if (failure_ == Failure::Clearing) return fmt::format("must wait until claim {} is cleared", blamed_->label);
    if (failure_ == Failure::Full) {
      return fmt::format("have no place in claim {}, which takes {} pods", blamed_->label, kMostUsersOfClaim);
    }
    if (failure_ == Failure::Steps) return fmt::format("gave no choice of devices within {} steps", puzzle::kMostSteps);
    const std::string lack = blamed_->is_extended
                                 ? "lack devices for " + blamed_request_->wishes.front().extended_resource
                                 : "lack devices for claim " + blamed_->label;
    const std::string detail = failure_ == Failure::TooMany
                                   ? std::string(kTooManyDevices)
                                   : detail_of_lack(*blamed_, *blamed_request_, builder_.pools(), *node_);
    return detail.empty() ? lack : fmt::format("{} ({})", lack, detail);
  }

  const DeviceInventory& inventory_;
  const DeviceLedger& ledger_;
  puzzle::Puzzle puzzle_;
  puzzle::Builder builder_;
  puzzle::Search search_;

  const DeviceAsk* ask_ = nullptr;
  const NodeSpec* node_ = nullptr;
  DeviceTerms terms_;
  std::vector<DeviceLedger::Standing> standings_;  // By claim.
  std::vector<const RequestAsk*> requests_;        // Those of the puzzle.
  Resources spent_;                                // On claims that are allocated, and that no pod holds.
  mutable std::vector<Amount> costs_;
  Failure failure_ = Failure::None;
  const ClaimAsk* blamed_ = nullptr;
  const RequestAsk* blamed_request_ = nullptr;
};

DeviceSolver::DeviceSolver(const DeviceInventory& inventory, const DeviceLedger& ledger)
    : impl_(std::make_unique<Impl>(inventory, ledger)) {}

DeviceSolver::~DeviceSolver() = default;

bool DeviceSolver::solve(const DeviceAsk& ask, const NodeSpec& node, const DeviceTerms& terms) {
  return impl_->solve(ask, node, terms);
}

bool DeviceSolver::could_serve(const DeviceAsk& ask, const NodeSpec& node) {
  return solve(ask, node, {.time = DeviceTime::Empty}) || impl_->gave_up();
}

DevicePlan DeviceSolver::plan() const { return impl_->plan(); }
Resources DeviceSolver::charge() const { return impl_->charge(); }
std::string DeviceSolver::lack() { return impl_->lack(); }

}  // namespace rota
