#include "replay/log/read_ahead.h"

#include <utility>

namespace rota {
namespace {

// Enough to make waking a thread cheap, and few enough to be in the cache still when they are applied.
constexpr std::size_t kEventsPerBatch = 4096;

}  // namespace

const Frame* ReadAhead::next() {
  if (!is_started_) start();
  while (position_ == batch(in_use_).frames.size()) {
    if (batch(in_use_).failure) std::rethrow_exception(batch(in_use_).failure);
    if (batch(in_use_).is_last) return nullptr;
    await_next_batch();
  }
  return &batch(in_use_).frames[position_++];
}

const Link& ReadAhead::link() const { return batches_[in_use_ % batches_.size()].links.at(position_ - 1); }

void ReadAhead::start() {
  refill(batch(0));
  if (!batch(0).is_last) reader_ = std::jthread([this](const std::stop_token& stop) { keep_reading(stop); });
  is_started_ = true;
}

void ReadAhead::await_next_batch() {
  position_ = 0;
  std::unique_lock lock(mutex_);
  ++in_use_;
  changed_.notify_one();
  changed_.wait(lock, [this] { return last_filled_ >= in_use_; });
}

void ReadAhead::keep_reading(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!batch(last_filled_).is_last) {
    const std::size_t number = last_filled_ + 1;
    changed_.wait(lock, stop, [&] { return number < in_use_ + batches_.size(); });
    if (stop.stop_requested()) return;
    lock.unlock();
    refill(batch(number));
    lock.lock();
    last_filled_ = number;
    changed_.notify_one();
  }
}

// Freeing the old frames is left to this thread too.
void ReadAhead::refill(Batch& used) {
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
}

}  // namespace rota
