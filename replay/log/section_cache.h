#pragma once

#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "replay/log/chronicle.h"

namespace rota::chronicle {

// The sections that were read last, up to a size. Any thread may use it.
class SectionCache {
 public:
  struct Key {
    std::optional<Seq> folded_after;  // Unset for what the index has.
    Seq last = 0;
    std::string section;
    auto operator<=>(const Key&) const = default;
  };

  explicit SectionCache(std::size_t most_bytes) : most_bytes_(most_bytes) {}

  std::optional<Passage> find(const Key& key);
  // One that nobody has asked for yet takes only room that is free.
  void keep(const Key& key, const Passage& passage, bool is_wanted = true);

 private:
  using Entries = std::list<std::pair<Key, Passage>>;

  std::size_t most_bytes_;
  std::mutex mutex_;
  Entries entries_;  // The next to go is the last.
  std::map<Key, Entries::iterator> places_;
  std::size_t bytes_ = 0;
};

}  // namespace rota::chronicle
