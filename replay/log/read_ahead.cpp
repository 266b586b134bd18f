#include "replay/log/read_ahead.h"

#include <utility>

namespace rota {
namespace {

// Enough to make a thread cheap, and few enough to be in the cache still when they are applied.
constexpr std::size_t kEventsPerBatch = 4096;

}  // namespace

const Frame* ReadAhead::next() {
  while (position_ == batch_.frames.size()) {
    if (batch_.failure) std::rethrow_exception(batch_.failure);
    if (batch_.is_last) return nullptr;
    Batch used = std::exchange(batch_, coming_.valid() ? coming_.get() : refill({}));
    position_ = 0;
    if (!batch_.is_last) coming_ = std::async(std::launch::async, &ReadAhead::refill, this, std::move(used));
  }
  return &batch_.frames[position_++];
}

// Freeing the old frames is left to this thread too.
ReadAhead::Batch ReadAhead::refill(Batch used) {
  used.frames.clear();
  used.links.clear();
  try {
    for (std::size_t events = 0; events < kEventsPerBatch && !used.is_last;) {
      std::optional<Frame> frame = source_();
      used.is_last = !frame;
      if (frame && link_) used.links.push_back(link_());
      if (frame) events += used.frames.emplace_back(std::move(*frame)).events.size();
    }
  } catch (...) {
    used.is_last = true;
    used.failure = std::current_exception();
  }
  return used;
}

}  // namespace rota
