#pragma once

#include <array>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "engine/model/events.h"
#include "storage/chain.h"

namespace rota {

// Reads and decodes frames on another thread, a few batches ahead of the one who applies them. A short log needs no
// thread.
class ReadAhead {
 public:
  // Unset at the end. It is called by one thread at a time, and never again once it has ended or thrown.
  using Source = std::function<std::optional<Frame>()>;

  // `link` tells the end of the frame that `source` gave last.
  explicit ReadAhead(Source source, std::function<Link()> link = {})
      : source_(std::move(source)), link_(std::move(link)) {}
  ReadAhead(const ReadAhead&) = delete;
  ReadAhead& operator=(const ReadAhead&) = delete;

  // Null at the end. Valid until the next call. What the source threw is thrown in place of its frame.
  const Frame* next();
  // The end of that frame, if it was given a `link`.
  const Link& link() const;

 private:
  struct Batch {
    std::vector<Frame> frames;
    std::vector<Link> links;
    bool is_last = false;
    std::exception_ptr failure;  // After the frames.
  };

  Batch& batch(std::size_t number) { return batches_[number % batches_.size()]; }
  void start();
  void await_next_batch();
  void keep_reading(const std::stop_token& stop);
  void refill(Batch& used);

  Source source_;
  std::function<Link()> link_;
  // A ring. Some kinds of event are slow to decode and others to apply, which a few batches even out.
  std::array<Batch, 4> batches_;
  bool is_started_ = false;
  std::size_t position_ = 0;  // In the batch that is in use.

  std::mutex mutex_;  // Guards changes to the next two, which are numbers of batches.
  std::size_t in_use_ = 0;
  std::size_t last_filled_ = 0;
  std::condition_variable_any changed_;
  std::jthread reader_;  // Last, since it uses the rest.
};

}  // namespace rota
