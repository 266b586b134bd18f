#pragma once

#include <string>
#include <utility>

#include "tools/kubernetes/api_client.h"

namespace rota {

// A server that stores one Lease, and a clock that only pauses move.
class LeaseServer : public ApiClient {
 public:
  ApiReply send(const ApiRequest& request) override {
    if (!reachable) return {.failure = "refused"};
    if (request.method == "GET") return record.is_null() ? ApiReply{404} : ApiReply{200, to_json(record)};
    YamlNode sent = parse_reply(request.body);
    if (sent["metadata"]["resourceVersion"].text != record["metadata"]["resourceVersion"].text) return {409};
    sent.set("metadata", sent["metadata"])
        .set("resourceVersion", {.type = YamlNode::Type::String, .text = std::to_string(++writes)});
    record = std::move(sent);
    return {200};
  }
  ApiReply stream(const ApiRequest& request, const Listener& /*listener*/) override { return send(request); }
  bool pause(Duration duration) override { return (now += duration) < stop_at; }

  LeaseServer& for_up_to(Duration duration) {
    stop_at = now + duration;
    return *this;
  }

  YamlNode record;
  int writes = 0;
  bool reachable = true;
  Monotonic::time_point now = Monotonic::time_point() + std::chrono::hours(1);
  Monotonic::time_point stop_at;
};

}  // namespace rota
