#include "engine/nodes/stock.h"

#include <algorithm>

namespace rota {
namespace {

// Labels, perhaps with repeats, of which every matching node has one.
std::vector<Label> places_of(const std::vector<NodeSelectorTerm>& terms) {
  std::vector<Label> places;
  for (const NodeSelectorTerm& term : terms) {
    const Requirement* narrowest = nullptr;
    for (const Requirement& each : term.expressions) {
      if (each.op == Operator::In && (narrowest == nullptr || each.key == kHostnameLabel)) narrowest = &each;
    }
    if (narrowest == nullptr) return {Label{}};
    for (const std::string& value : narrowest->values) places.push_back({narrowest->key, value});
  }
  return terms.empty() ? std::vector{Label{}} : places;
}

}  // namespace

void Stock::add(const std::string& name, const std::string& storage_class, std::int64_t size,
                const std::vector<NodeSelectorTerm>& terms) {
  const Entry& entry = entries_[name] = {storage_class, size, places_of(terms)};
  for (const auto& [key, value] : entry.places) shelves_[storage_class][key][value].emplace(size, name);
}

void Stock::erase(const std::string& name) {
  const auto found = entries_.find(name);
  if (found == entries_.end()) return;
  const auto& [storage_class, size, places] = found->second;
  for (const auto& [key, value] : places) {
    auto& by_key = shelves_[storage_class];
    auto& by_value = by_key[key];
    by_value[value].erase({size, name});
    if (by_value[value].empty()) by_value.erase(value);
    if (by_value.empty()) by_key.erase(key);
    if (by_key.empty()) shelves_.erase(storage_class);
  }
  entries_.erase(found);
}

const std::string* Stock::smallest(const std::string& storage_class, std::int64_t size, const Labels& node,
                                   const std::function<bool(const std::string&)>& accepts) const {
  const auto by_key = shelves_.find(storage_class);
  if (by_key == shelves_.end()) return nullptr;
  const Item* best = nullptr;
  for (const auto& [key, by_value] : by_key->second) {
    const auto shelf = by_value.find(key.empty() ? "" : node.get(key));
    if (shelf == by_value.end()) continue;
    const std::set<Item>& items = shelf->second;
    for (auto item = items.lower_bound({size, ""}); item != items.end() && (best == nullptr || *item < *best); ++item) {
      if (accepts(item->second)) best = &*item;
    }
  }
  return best == nullptr ? nullptr : &best->second;
}

}  // namespace rota
