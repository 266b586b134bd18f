#include "tools/kubernetes/api_client.h"

#include <map>
#include <optional>
#include <utility>

#include "tools/kubernetes/api_connection.h"
#include "tools/kubernetes/back_off.h"
#include "tools/kubernetes/credentials.h"

namespace rota {
namespace {

// Of a stream in a burst. A pod's event comes in about two pieces.
constexpr std::size_t kPiecesPerBatch = 32;
// Enough for the metadata of a list.
constexpr std::size_t kBytesToForesee = 2048;

class BlockingClient : public ApiClient {
 public:
  // The server spends less on a list or a watch over HTTP/1.1.
  BlockingClient(const ApiServer& server, std::stop_token stop)
      : stop_(std::move(stop)), connection_(server, stop_, ApiConnection::Protocol::Http1) {}

  ApiReply send(const ApiRequest& request) override { return send_and_read_ahead(request, {}); }

  ApiReply send_and_read_ahead(const ApiRequest& request, const Foresight& foresee) override {
    if (stop_.stop_requested()) return {.failure = "stopped"};
    begin(request);
    for (bool has_looked = !foresee; !stop_.stop_requested();) {
      const bool is_finished = advance();
      if (!has_looked && body_so_far().size() >= kBytesToForesee) {
        has_looked = true;
        read_ahead(request, foresee(body_so_far().substr(0, kBytesToForesee)));
      } else if (is_finished) {
        return take_reply();
      } else {
        connection_.wait(request.timeout);
      }
    }
    return abandon("stopped");
  }

  ApiReply stream(const ApiRequest& request, const Listener& listener) override {
    if (stop_.stop_requested()) return {.failure = "stopped"};
    begin(request);
    std::optional<Monotonic::time_point> hang_up_at;
    while (!stop_.stop_requested()) {
      if (advance()) {
        ApiReply reply = take_reply();
        if (reply.status / 100 == 2) listener(std::exchange(reply.body, {}));
        return reply;
      }
      const std::optional<std::string> piece = connection_.take_body(tag_);
      if (piece && (!piece->empty() || !hang_up_at)) {
        const Duration patience = listener(*piece);
        hang_up_at = Monotonic::now() + patience;
      }
      if (hang_up_at && Monotonic::now() >= *hang_up_at) {
        ApiReply reply = abandon("");
        reply.hung_up = true;
        return reply;
      }
      connection_.wait(hang_up_at ? time_until(*hang_up_at) : request.timeout, kPiecesPerBatch);
    }
    return abandon("stopped");
  }

  bool pause(Duration duration) override { return sleep_for(duration, stop_); }

 private:
  void begin(const ApiRequest& request) {
    const bool is_under_way = !path_ahead_.empty() && path_ahead_ == request.path;
    if (!path_ahead_.empty() && !is_under_way) abandon("");
    path_ahead_.clear();
    ++tag_;
    if (!is_under_way) connection_.start(tag_, request);
  }

  void read_ahead(ApiRequest request, std::string path) {
    if (path.empty()) return;
    request.path = path_ahead_ = std::move(path);
    connection_.start(tag_ + 1, std::move(request));
  }

  // True once the present request has its reply.
  bool advance() {
    for (ApiConnection::Finished& finished : connection_.advance()) replies_[finished.tag] = std::move(finished.reply);
    return replies_.contains(tag_);
  }

  // Empty unless the reply is a 2xx.
  std::string_view body_so_far() const {
    const auto finished = replies_.find(tag_);
    if (finished == replies_.end()) return connection_.body_so_far(tag_);
    return finished->second.ok() ? finished->second.body : std::string_view();
  }

  ApiReply take_reply() { return std::move(replies_.extract(tag_).mapped()); }

  ApiReply abandon(const std::string& why) {
    connection_.abandon(why);
    advance();
    ApiReply reply = std::move(replies_[tag_]);
    replies_.clear();
    path_ahead_.clear();
    return reply;
  }

  std::stop_token stop_;
  ApiConnection connection_;
  ApiConnection::Tag tag_ = 0;  // Of the present request. One that is sent ahead has the next.
  std::string path_ahead_;      // Empty if none is.
  std::map<ApiConnection::Tag, ApiReply> replies_;
};

}  // namespace

ApiServer::ApiServer(Endpoint endpoint) : credentials_(std::make_shared<Credentials>(std::move(endpoint))) {}

std::unique_ptr<ApiClient> ApiServer::client(std::stop_token stop) const {
  return std::make_unique<BlockingClient>(*this, std::move(stop));
}

const Endpoint& ApiServer::endpoint() const { return credentials_->endpoint(); }

}  // namespace rota
