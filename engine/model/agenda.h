#pragma once

#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "engine/model/time.h"

namespace rota {

// At most one time for each key, in order of time.
template <typename Key>
class Agenda {
 public:
  // An unset time takes the key off.
  void set(const Key& key, std::optional<Time> time) {
    if (const auto found = times_.find(key); found != times_.end()) {
      if (found->second == time) return;
      order_.erase({found->second, key});
      times_.erase(found);
    }
    if (!time) return;
    times_.emplace(key, *time);
    order_.emplace(*time, key);
  }

  bool contains(const Key& key) const { return times_.contains(key); }
  std::optional<Time> next() const { return order_.empty() ? std::nullopt : std::optional(order_.begin()->first); }

  std::vector<Key> take_due(Time now) {
    std::vector<Key> due;
    while (!order_.empty() && order_.begin()->first <= now) {
      due.push_back(order_.begin()->second);
      times_.erase(due.back());
      order_.erase(order_.begin());
    }
    return due;
  }

 private:
  std::map<Key, Time> times_;
  std::set<std::pair<Time, Key>> order_;
};

}  // namespace rota
