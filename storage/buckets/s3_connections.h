#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "storage/buckets/s3_settings.h"

namespace rota::buckets {

// By their names in lower case.
using Headers = std::map<std::string, std::string>;

struct Request {
  std::string method = "GET";
  std::string url;
  Headers headers;
  std::string_view body;
  Keys keys;
  // The body of a success is cut off there. That of an error has a small bound of its own.
  std::uint64_t longest_reply = 1 << 20;
  // Whether a large body waits for the server's "100 Continue", for up to a second.
  bool asks_before_sending = false;
};

struct Reply {
  int status = 0;  // 0 if no whole reply came.
  Headers headers;
  std::string body;
  std::string failure;  // Why none came.
  bool is_connection_broken = false;

  std::string header(const std::string& name) const { return headers.contains(name) ? headers.at(name) : ""; }
};

inline Reply stopped_reply() { return {.failure = "the request was stopped"}; }

// Signs and sends requests over connections that it keeps open. Any thread may use it.
class Connections {
 public:
  explicit Connections(Settings settings);

  const Settings& settings() const { return settings_; }

  // One try. Redirects are not followed.
  Reply send(const Request& request, const std::stop_token& stop);

 private:
  // A libcurl multi handle, which owns its connections and serves one thread at a time.
  using Multi = std::unique_ptr<void, void (*)(void*)>;

  Multi take_multi();

  const Settings settings_;
  std::mutex mutex_;
  std::vector<Multi> idle_;
};

}  // namespace rota::buckets
