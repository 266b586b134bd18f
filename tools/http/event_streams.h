#pragma once

#include <chrono>
#include <list>
#include <mutex>

#include "tools/http/call.h"
#include "tools/http/event_feed.h"

namespace rota {

// The open replies of /ws/v1/events/stream. Each is only a place in the feed, so a slow reader holds up nobody and
// piles nothing up. Any thread may use it, and destroying it ends them all.
class EventStreams {
 public:
  explicit EventStreams(const EventFeed& feed) : feed_(feed) {}

  // Starts with `past_records` of those that the feed has. Throws HttpError if there are too many streams.
  void open(const Call& call, std::string_view log_id, std::uint64_t past_records, const EventSettings& settings);

  // Sends what is new to each reader that has taken what it was sent. Returns how many streams are open.
  std::size_t pump();

 private:
  struct Stream {
    std::shared_ptr<HttpExchange> exchange;
    std::string host;
    std::uint64_t next_id = 0;
    std::chrono::steady_clock::time_point drained = std::chrono::steady_clock::now();
  };

  bool feed(Stream& stream) const;

  const EventFeed& feed_;
  std::mutex mutex_;
  std::list<Stream> streams_;
};

}  // namespace rota
