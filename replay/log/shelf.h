#pragma once

#include <memory>
#include <mutex>

#include "replay/log/open_chapter.h"
#include "replay/log/section_cache.h"

namespace rota::chronicle {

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
