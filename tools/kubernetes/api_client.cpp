#include "tools/kubernetes/api_client.h"

#include <utility>

#include "tools/kubernetes/api_connection.h"
#include "tools/kubernetes/back_off.h"
#include "tools/kubernetes/credentials.h"

namespace rota {
namespace {

class BlockingClient : public ApiClient {
 public:
  // It has one request at a time, and the server spends less on a list or a watch over HTTP/1.1.
  BlockingClient(const ApiServer& server, std::stop_token stop)
      : stop_(std::move(stop)), connection_(server, stop_, ApiConnection::Protocol::Http1) {}

  ApiReply send(const ApiRequest& request) override { return stream(request, {}); }

  ApiReply stream(const ApiRequest& request, const Listener& listener) override {
    if (stop_.stop_requested()) return {.failure = "stopped"};
    connection_.start(kTag, request);
    std::optional<Monotonic::time_point> hang_up_at;
    while (!stop_.stop_requested()) {
      if (std::vector<ApiConnection::Finished> finished = connection_.advance(); !finished.empty()) {
        ApiReply reply = std::move(finished.front().reply);
        if (listener && reply.status / 100 == 2) listener(std::exchange(reply.body, {}));
        return reply;
      }
      const std::optional<std::string> piece = listener ? connection_.take_body(kTag) : std::nullopt;
      if (piece && (!piece->empty() || !hang_up_at)) {
        const Duration patience = listener(*piece);
        hang_up_at = Monotonic::now() + patience;
      }
      if (hang_up_at && Monotonic::now() >= *hang_up_at) {
        ApiReply reply = abandon("");
        reply.hung_up = true;
        return reply;
      }
      connection_.wait(hang_up_at ? time_until(*hang_up_at) : request.timeout);
    }
    return abandon("stopped");
  }

  bool pause(Duration duration) override { return sleep_for(duration, stop_); }

 private:
  static constexpr ApiConnection::Tag kTag = 0;

  ApiReply abandon(const std::string& why) {
    connection_.abandon(why);
    return std::move(connection_.advance().front().reply);
  }

  std::stop_token stop_;
  ApiConnection connection_;
};

}  // namespace

ApiServer::ApiServer(Endpoint endpoint) : credentials_(std::make_shared<Credentials>(std::move(endpoint))) {}

std::unique_ptr<ApiClient> ApiServer::client(std::stop_token stop) const {
  return std::make_unique<BlockingClient>(*this, std::move(stop));
}

const Endpoint& ApiServer::endpoint() const { return credentials_->endpoint(); }

}  // namespace rota
