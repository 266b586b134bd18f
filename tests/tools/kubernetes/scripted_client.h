#pragma once

#include <deque>
#include <string>
#include <vector>

#include "tools/kubernetes/api_client.h"

namespace rota {

// Gives its replies in order, whatever is asked, and is told to stop when they run out.
class ScriptedClient : public ApiClient {
 public:
  explicit ScriptedClient(std::deque<ApiReply> replies) : replies_(std::move(replies)) {}

  ApiReply send(const ApiRequest& request) override {
    stopped_ = replies_.empty();
    if (stopped_) return {.failure = "stopped"};
    requests.push_back(request);
    ApiReply reply = std::move(replies_.front());
    replies_.pop_front();
    return reply;
  }

  // The body comes in small pieces. A reply that is `hung_up` stays open and silent after it.
  ApiReply stream(const ApiRequest& request, const Listener& listener) override {
    ApiReply reply = send(request);
    if (reply.status != 200) return reply;
    for (std::size_t at = 0; at <= reply.body.size(); at += 7) {
      last_patience = listener(reply.body.substr(at, 7));
      if (last_patience == Duration::zero()) return {.status = 200, .hung_up = true};
    }
    return reply;
  }

  bool pause(Duration duration) override {
    if (!stopped_ && duration > Duration::zero()) pauses.push_back(duration);
    return !stopped_;
  }

  std::vector<ApiRequest> requests;
  std::vector<Duration> pauses;
  Duration last_patience{};

 private:
  std::deque<ApiReply> replies_;
  bool stopped_ = false;
};

}  // namespace rota
