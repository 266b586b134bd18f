#pragma once

#include <exception>
#include <functional>
#include <future>
#include <optional>
#include <vector>

#include "engine/model/events.h"
#include "storage/chain.h"

namespace rota {

// Reads and decodes frames on another thread, a batch ahead of the one who applies them. A short log needs no thread.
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
  const Link& link() const { return batch_.links.at(position_ - 1); }

 private:
  struct Batch {
    std::vector<Frame> frames;
    std::vector<Link> links;
    bool is_last = false;
    std::exception_ptr failure;  // After the frames.
  };

  Batch refill(Batch used);

  Source source_;
  std::function<Link()> link_;
  Batch batch_;
  std::size_t position_ = 0;
  std::future<Batch> coming_;  // Last, since destroying it waits for the thread.
};

}  // namespace rota
