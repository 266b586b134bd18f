#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "tools/kubernetes/api_client.h"
#include "tools/kubernetes/gathering.h"

namespace rota {

// Concurrent requests over one HTTP/2 connection, or over a pool of HTTP/1.1 ones if it is told to or the server has no
// other. One thread drives it, by calling advance() and wait() in turn.
class ApiConnection {
 public:
  using Tag = std::uint64_t;
  struct Finished {
    Tag tag = 0;
    ApiReply reply;
  };

  enum class Protocol : std::uint8_t { Http1, Http2 };

  // A request to stop ends a wait().
  ApiConnection(ApiServer server, std::stop_token stop, Protocol protocol = Protocol::Http2);
  ~ApiConnection();

  // Sends nothing before the next advance(). Blocks only while a credential plugin runs. `tag` must not be in use.
  void start(Tag tag, ApiRequest request);
  // Sends and receives what it can without blocking. Each request that was started is returned exactly once.
  std::vector<Finished> advance();
  // Until there may be something to advance. In a burst it lets about `batch` replies, or pieces of one, gather first,
  // which may put off a wake() or a stop by a few milliseconds.
  void wait(Duration at_most, std::size_t batch = 0);
  // Ends the present or the next wait(). Any thread may call it.
  void wake();

  // What has arrived of an unfinished 2xx reply since the last call. Unset until such a reply has begun.
  std::optional<std::string> take_body(Tag tag);
  // The same, left where it is. Empty until such a reply has begun.
  std::string_view body_so_far(Tag tag) const;
  // Closes the connection, so that nothing more is sent. The next advance() returns every request as failed.
  void abandon(const std::string& why);

 private:
  class Transfer;
  struct Waker {
    ApiConnection* connection;
    void operator()() const { connection->wake(); }
  };

  bool has_work_now();
  void finish(Tag tag, std::string failure);

  ApiServer server_;
  std::stop_token stop_;
  Protocol protocol_;
  std::string base_url_;
  std::string host_header_;  // These two are set only with a `tls-server-name`.
  std::string connect_to_;
  std::mutex multi_mutex_;  // Keeps wake() from a handle that is being replaced.
  std::unique_ptr<void, void (*)(void*)> multi_;
  std::map<Tag, std::unique_ptr<Transfer>> transfers_;
  std::vector<Finished> finished_;
  Duration until_second_look_{};
  Gathering gathering_;
  std::size_t pieces_ = 0;     // Received since the last wait.
  bool is_gathering_ = false;  // Some were since the last pause.
  std::stop_callback<Waker> on_stop_;
};

}  // namespace rota
