#pragma once

#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "replay/log/open_chapter.h"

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

// A fold that writes a chapter.
struct Draft {
  explicit Draft(State start) : state(std::move(start)), chapter(state) {}

  // Up to the frame that ends at `last`. If it throws, the state is unusable.
  void fold(const LogReader& log, Seq last, const Progress& progress = {});

  State state;
  Chapter chapter;
};

// What the readers of one log share of its chronicle.
struct Shelf {
  static constexpr std::size_t kMostCachedBytes = 128 * 1024 * 1024;

  SectionCache cache{kMostCachedBytes};
  OpenChapter open;
  std::mutex folding;           // So that readers who need the same frames fold them once. It guards the next.
  std::unique_ptr<Draft> tail;  // Of the frames after the index, where no follower writes their chapter.
};

}  // namespace rota::chronicle
