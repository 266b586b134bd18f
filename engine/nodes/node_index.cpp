#include "engine/nodes/node_index.h"

#include <cmath>
#include <limits>

namespace rota {
namespace {

constexpr std::size_t kCommonColumns = 3;
// A resource without a column is still checked, but node by node.
constexpr std::size_t kMostExtendedColumns = 32;
constexpr std::size_t kMostColumnsOfOneRequest = 8;

using Limits = std::numeric_limits<std::int64_t>;

std::int64_t narrowed(Amount amount) {
  return static_cast<std::int64_t>(std::clamp<Amount>(amount, Limits::min(), Limits::max()));
}

}  // namespace

NodeIndex::NodeIndex(const NodeTable& table) : table_(table), tree_(kCommonColumns) { configure(); }

void NodeIndex::configure() {
  const Partition& partition = table_.state().config->partition;
  std::vector<ResourceWeight> weights = partition.node_weights;
  if (weights.empty()) weights = {{std::string(kMemory), 1}, {std::string(kVcore), 1}};
  // Scaled down, so that no sum of them overflows.
  const double heaviest = std::ranges::max(weights, {}, &ResourceWeight::weight).weight;
  std::erase_if(weights, [](const ResourceWeight& each) { return !(each.weight > 0); });
  for (ResourceWeight& each : weights) each.weight = each.weight == heaviest ? 1 : each.weight / heaviest;
  if (weights == weights_ && partition.node_order == order_) return;
  weights_ = std::move(weights);
  order_ = partition.node_order;
  rebuild();
}

void NodeIndex::touch(Slot slot) {
  if (slot >= is_touched_.size()) is_touched_.resize(slot + 1);
  if (is_touched_[slot]) return;
  is_touched_[slot] = true;
  touched_.push_back(slot);
}

void NodeIndex::rebuild() {
  tree_.reset(kCommonColumns + extended_.size());
  table_.for_each_node([this](Slot slot) { touch(slot); });
}

void NodeIndex::catch_up() {
  for (const Slot slot : touched_) {
    is_touched_[slot] = false;
    if (table_.node(slot) == nullptr) continue;
    if (table_.node(slot)->reserved.empty()) {
      read_columns(table_.free(slot), free_);
    } else {
      read_columns(table_.unpromised(slot), free_);
    }
    tree_.put(slot, score(slot), table_.spec(slot).name, free_);
  }
  touched_.clear();
}

double NodeIndex::score(Slot slot) const {
  double used = 0;
  double total = 0;
  for (const auto& [resource, weight] : weights_) {
    const Amount allocatable = table_.spec(slot).allocatable.get(resource);
    if (allocatable <= 0) continue;
    const std::int64_t held = narrowed(allocatable - table_.free(slot).get(resource));
    used += weight * static_cast<double>(held) / static_cast<double>(narrowed(allocatable));
    total += weight;
  }
  // Rounded, so that 10% and 20% ties with 30% and nothing, and the name decides.
  const double rounded = total > 0 ? std::floor(used / total * 0x1p44 + 0.5) : 0;
  return order_ == NodeOrder::Fair ? rounded : -rounded;
}

void NodeIndex::read_columns(const Resources& resources, std::vector<std::int64_t>& amounts) const {
  amounts.resize(kCommonColumns + extended_.size());
  amounts[0] = narrowed(resources.vcore());
  amounts[1] = narrowed(resources.memory());
  amounts[2] = narrowed(resources.pods());
  std::size_t column = kCommonColumns;
  for (const std::string& name : extended_) amounts[column++] = narrowed(resources.get(name));
}

// False if the cluster has none of one of its resources.
bool NodeIndex::add_columns_for(const Resources& request) {
  const auto asked = std::span(request.extended()).first(std::min(request.extended().size(), kMostColumnsOfOneRequest));
  bool complete = true;
  for (const auto& [name, amount] : asked) {
    if (std::ranges::find(extended_, name) != extended_.end()) continue;
    if (amount > table_.state().capacity.get(name)) return false;
    complete = false;
  }
  if (complete) return true;
  if (extended_.size() + asked.size() > kMostExtendedColumns) extended_.clear();
  for (const auto& [name, amount] : asked) {
    if (std::ranges::find(extended_, name) == extended_.end()) extended_.push_back(name);
  }
  rebuild();
  return true;
}

bool NodeIndex::aim_at(const Resources& request) {
  if (!add_columns_for(request)) return false;
  catch_up();
  read_columns(request, wanted_);
  // An overcommitted resource does not stop a pod that asks for none of it.
  for (std::int64_t& amount : wanted_) {
    if (amount <= 0) amount = Limits::min();
  }
  return tree_.may_have(wanted_);
}

Slot NodeIndex::first(std::span<const std::uint64_t> tags, std::uint64_t lane, Judge& judge) {
  const Slot found = tree_.first({wanted_, tags, lane}, judge);
  // The nodes take turns, so each has left the cache since its last.
  if (order_ == NodeOrder::Fair) table_.prefetch_node(tree_.next(found));
  return found;
}

std::uint64_t NodeIndex::use(LaneLease& lane) {
  if (lane.ticket == 0 || tickets_[lane.number] != lane.ticket) {
    if (lane.wasted <= table_.size() / 8) return 0;
    const auto idlest = static_cast<std::size_t>(std::ranges::min_element(last_use_) - last_use_.begin());
    lane = {.number = idlest, .ticket = ++uses_};
    tickets_[idlest] = lane.ticket;
    tree_.clear_lane(std::uint64_t{1} << idlest);
  }
  last_use_[lane.number] = ++uses_;
  return std::uint64_t{1} << lane.number;
}

}  // namespace rota
