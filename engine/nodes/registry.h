#pragma once

#include <deque>
#include <memory>
#include <string>
#include <unordered_map>
#include <utility>

namespace rota {

// Keeps one T for each signature, for as long as someone holds it. It must outlive them all.
//
// It also holds the newest few itself, as spares, so that pods which come one at a time do not rebuild a costly T each.
template <typename T>
class Registry {
 public:
  explicit Registry(std::size_t most_spares = 16) : most_spares_(most_spares) {}
  Registry(const Registry&) = delete;
  Registry& operator=(const Registry&) = delete;

  // `make` returns a unique_ptr<T>, and is called only if there is none yet.
  template <typename Make>
  std::shared_ptr<T> obtain(const std::string& signature, Make make) {
    if (const auto found = live_.find(signature); found != live_.end()) return found->second.owner.lock();
    std::unique_ptr<T> made = make();
    auto& [key, entry] = *live_.try_emplace(signature).first;
    entry.value = made.get();
    std::shared_ptr<T> shared(made.release(), [this, stored = &key](T* value) {
      live_.erase(live_.find(*stored));
      delete value;
    });
    entry.owner = shared;
    spares_.push_back(shared);
    if (spares_.size() > most_spares_) spares_.pop_front();
    return shared;
  }

  // Null if there is none.
  T* find(const std::string& signature) const {
    const auto found = live_.find(signature);
    return found == live_.end() ? nullptr : found->second.value;
  }

  // In no particular order.
  template <typename Visit>
  void for_each(Visit visit) const {
    for (const auto& [signature, entry] : live_) visit(*entry.value);
  }

  bool empty() const { return live_.empty(); }
  void drop_spares() { spares_.clear(); }

 private:
  struct Entry {
    T* value = nullptr;
    std::weak_ptr<T> owner;
  };

  std::size_t most_spares_;
  std::unordered_map<std::string, Entry> live_;
  std::deque<std::shared_ptr<T>> spares_;
};

}  // namespace rota
