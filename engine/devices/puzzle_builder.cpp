#include "engine/devices/puzzle_builder.h"

#include <algorithm>

#include "engine/devices/costs.h"

namespace rota::puzzle {
namespace {

enum class Sort : std::uint8_t { Device, DeviceInClaim, Total, Model, Counter, Capacity, Value };

constexpr Index family_of(Sort sort, Index number = 0) { return number << 3U | static_cast<Index>(sort); }

}  // namespace

void Builder::start(const NodeSpec& node, const DeviceTerms& terms, const Resources& spent) {
  node_ = &node;
  terms_ = terms;
  spent_ = &spent;
  puzzle_.clear();
  bases_.clear();
  allowances_.clear();
  if (!values_.empty()) values_.clear();
  inventory_.list_pools(node, pools_);
  // A device and its meter have one number.
  for (const DevicePool* pool : pools_) {
    bases_.push_back({.room = &ledger_.room_in(*pool, terms.time),
                      .device = add_meters(pool->devices.size(), family_of(Sort::Device))});
  }
  puzzle_.picks_of_device.resize(puzzle_.meters.size());
  for (std::size_t index = 0; index < pools_.size(); ++index) add_pool_meters(*pools_[index], bases_[index]);
}

Index Builder::add_meters(Index count, Index family) {
  const auto first = static_cast<Index>(puzzle_.meters.size());
  puzzle_.meters.resize(first + count, {.left = 1, .family = family});
  return first;
}

void Builder::add_pool_meters(const DevicePool& pool, Base& base) {
  base.counter = puzzle_.meters.size();
  for (std::size_t index = 0; index < pool.counter_sorts.size(); ++index) {
    puzzle_.meters.push_back({base.room->counters[index], family_of(Sort::Counter, pool.counter_sorts[index])});
  }
  base.capacity = puzzle_.meters.size();
  if (base.room->capacities.empty()) return;
  for (const PoolDevice& device : pool.devices) {
    if (!device.listed->is_shareable) continue;
    for (Index index = 0; index < device.capacities.size(); ++index) {
      puzzle_.meters.push_back(
          {base.room->capacities[device.first_capacity + index], family_of(Sort::Capacity, index)});
    }
  }
}

void Builder::start_claim(const ClaimAsk& claim, Index number) {
  claim_ = &claim;
  claim_number_ = number;
  first_knot_ = puzzle_.knots.size();
  puzzle_.knots.resize(first_knot_ + claim.constraints.size());
  // Admin access holds nothing, and yet no claim has a device twice.
  const bool has_admin = std::ranges::any_of(
      claim.requests, [](const RequestAsk& request) { return request.wishes.front().spec.admin_access; });
  claims_own_meters_.reset();
  if (has_admin) claims_own_meters_ = add_meters(puzzle_.picks_of_device.size(), family_of(Sort::DeviceInClaim));
}

bool Builder::add(const RequestAsk& request) {
  const auto first = static_cast<Index>(puzzle_.demands.size());
  for (Index place = 0; place < std::min(request.wishes.size(), terms_.ranks); ++place) {
    const std::size_t options = puzzle_.options.size();
    if (!add_demand(request.wishes[place], place)) puzzle_.options.resize(options);
  }
  puzzle_.requests.push_back({claim_number_, {first, static_cast<Index>(puzzle_.demands.size())}});
  return puzzle_.demands.size() > first;
}

bool Builder::add_demand(const WishAsk& wish, Index place) {
  if (wish.spec.count > kMostDevicesOfClaim || !wish.class_fault.empty()) return false;
  const auto first = static_cast<Index>(puzzle_.options.size());
  for (std::size_t index = 0; index < pools_.size(); ++index) {
    if (!add_options(wish, *pools_[index], bases_[index]) && wish.spec.wants_all) return false;
  }
  const Range options{first, static_cast<Index>(puzzle_.options.size())};
  if (options.size() < wish.spec.count) return false;
  const Index count = wish.spec.wants_all ? options.size() : static_cast<Index>(wish.spec.count);
  puzzle_.demands.push_back({.options = options, .count = count, .place = place});
  return true;
}

// False if a device that matches, or may, cannot be had.
bool Builder::add_options(const WishAsk& wish, const DevicePool& pool, const Base& base) {
  if (!pool.fault.empty()) return false;
  using Answer = DevicePool::Verdicts::Answer;
  const std::vector<Answer>& answers = pool.verdicts_of(*wish.selection).answers;
  const bool is_all_here = !pool.is_wide() && pool.nodes.size() == 1;
  bool has_all = true;
  for (Index position = 0; position < answers.size(); ++position) {
    if (answers[position] == Answer::No) continue;
    const PoolDevice& device = pool.devices[position];
    if (device.is_refused || (!is_all_here && !device.reaches(*node_))) continue;
    if (answers[position] == Answer::Error) {
      has_all = false;
    } else if (device.price(wish.capacity, costs_)) {
      has_all = add_option(wish, device, base, position) && has_all;
    }
  }
  return has_all;
}

bool Builder::add_option(const WishAsk& wish, const PoolDevice& device, const Base& base, Index position) {
  const PoolRoom::Use use = base.room->uses[position];
  const bool is_shareable = device.listed->is_shareable;
  const bool is_free = use == PoolRoom::Use::None || (use == PoolRoom::Use::Shares && is_shareable);
  if (!is_free && !wish.spec.admin_access) return false;
  if (!std::ranges::all_of(device.taints, [&](const auto& taint) { return tolerates(wish.spec, taint); })) return false;
  Option option{.device = base.device + position, .is_shareable = is_shareable};
  option.draws.begin = puzzle_.draws.size();
  option.pins.begin = puzzle_.pins.size();
  if (!add_constraints(wish, device)) return false;
  if (claims_own_meters_ && !is_shareable) add_draw(*claims_own_meters_ + option.device, 1);
  if (!is_shareable || use == PoolRoom::Use::None) {
    for (const CounterDraw& draw : device.counters) add_draw(base.counter + draw.counter, draw.amount, is_shareable);
  }
  if (!is_shareable && !wish.spec.admin_access) add_draw(option.device, 1);
  // As in Kubernetes, admin access needs the capacity to be left, like the counters, though it then holds neither.
  for (Index index = 0; index < costs_.size(); ++index) {
    add_draw(base.capacity + device.first_capacity + index, costs_[index]);
  }
  if (terms_.allowance != nullptr) {
    for_each_charge(wish, device, costs_,
                    [this](std::string_view resource, Amount amount) { add_charge(resource, amount); });
  }
  option.draws.end = puzzle_.draws.size();
  option.pins.end = puzzle_.pins.size();
  if (!puzzle_.can_take(option)) return false;
  puzzle_.options.push_back(option);
  return true;
}

bool Builder::add_constraints(const WishAsk& wish, const PoolDevice& device) {
  for (const Index index : wish.constraints) {
    const DeviceConstraint& constraint = claim_->constraints[index];
    const DeviceAttribute* attribute = device.attribute(constraint.attribute);
    if (attribute == nullptr || attribute->type == AttributeType::Unreadable) return false;
    const Index knot = first_knot_ + index;
    const auto [value, is_new] = values_.try_emplace({knot, attribute->type, attribute->text}, values_.size());
    if (constraint.wants_distinct) {
      if (is_new) value->second = add_meters(1, family_of(Sort::Value, knot));
      add_draw(value->second, 1);
    } else {
      puzzle_.pins.push_back({knot, value->second});
    }
  }
  return true;
}

void Builder::add_draw(Index meter, Amount amount, bool is_once) {
  if (amount > 0) puzzle_.draws.push_back({meter, is_once, amount});
}

void Builder::add_charge(std::string_view resource, Amount amount) {
  const auto known = std::ranges::find(allowances_, resource, &std::pair<std::string_view, Index>::first);
  if (known != allowances_.end()) return add_draw(known->second, amount);
  const std::optional<Amount> most = terms_.allowance->find(resource);
  if (!most) return;
  allowances_.emplace_back(resource, puzzle_.meters.size());
  puzzle_.meters.push_back(
      {*most - spent_->get(resource), family_of(is_model_name(resource) ? Sort::Model : Sort::Total)});
  add_draw(allowances_.back().second, amount);
}

Builder::Offer Builder::offer_of(const Option& option) const {
  const auto base = std::ranges::upper_bound(bases_, option.device, {}, &Base::device) - 1;
  const DevicePool* pool = pools_[base - bases_.begin()];
  return {pool, &pool->devices[option.device - base->device]};
}

}  // namespace rota::puzzle
