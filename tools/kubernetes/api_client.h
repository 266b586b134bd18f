#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>

#include "tools/kubernetes/endpoint.h"
#include "tools/kubernetes/request.h"

namespace rota {

class Credentials;

// Blocking requests, on a connection of its own. Each is tried once, and a failure is a reply, not an exception. One
// thread at a time may use it.
class ApiClient {
 public:
  // Takes the next piece of a 2xx body; the first may be empty. Returns how long to wait for more before hanging up.
  using Listener = std::function<Duration(std::string_view piece)>;
  // Takes the start of a 2xx body. Returns the path of the request that will follow, or nothing if it cannot tell.
  using Foresight = std::function<std::string(std::string_view start)>;

  virtual ~ApiClient() = default;
  virtual ApiReply send(const ApiRequest& request) = 0;
  // Like send(), for a GET. It may send the foreseen request while this reply still comes, and keep that one's reply
  // for the next call.
  virtual ApiReply send_and_read_ahead(const ApiRequest& request, const Foresight& /*foresee*/) {
    return send(request);
  }
  // Hanging up is no failure.
  virtual ApiReply stream(const ApiRequest& request, const Listener& listener) = 0;
  // Waits between two tries. Returns false, at once, if the client has been told to stop.
  virtual bool pause(Duration duration) = 0;
};

// One API server, and the credentials that all its connections share. Cheap to copy, and safe on any thread.
class ApiServer {
 public:
  explicit ApiServer(Endpoint endpoint);

  // Once `stop` is requested, every call of the client fails promptly.
  std::unique_ptr<ApiClient> client(std::stop_token stop = {}) const;

  const Endpoint& endpoint() const;
  Credentials& credentials() const { return *credentials_; }

 private:
  std::shared_ptr<Credentials> credentials_;
};

}  // namespace rota
