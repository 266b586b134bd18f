#include "tools/kubernetes/access_review.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/objects/json_writer.h"
#include "engine/objects/text.h"

namespace rota {
namespace {

constexpr std::size_t kLongestToken = 16 * 1024;
constexpr std::size_t kMostAnswers = 1024;
constexpr Duration kTimeout = std::chrono::seconds(5);
// A client that hears nothing would blame Rota, so it is soon told of a server that is known to be away.
constexpr Duration kTimeoutInOutage = std::chrono::seconds(2);

bool could_be_token(std::string_view token) {
  return token.size() <= kLongestToken &&
         std::ranges::all_of(token, [](char each) { return each > ' ' && each <= '~'; });
}

}  // namespace

TokenVerdict AccessReview::check(std::string_view token, std::string_view verb, std::string_view path) {
  if (!could_be_token(token)) return Access::Unauthenticated;
  const std::optional<YamlNode> identity =
      review("authentication", "TokenReview", json_object([&](JsonWriter& json) { json.field("token", token); }));
  if (!identity) return Access::Unavailable;
  if (!(*identity)["authenticated"].boolean().value_or(false)) return Access::Unauthenticated;

  const YamlNode& user = (*identity)["user"];
  const std::string question = json_object([&](JsonWriter& json) {
    json.field("user", user["username"].text).field("uid", user["uid"].text);
    json.key("groups").raw(to_json(user["groups"])).key("extra").raw(to_json(user["extra"]));
    json.begin_object("nonResourceAttributes").field("verb", verb);
    json.field("path", path).end_object();
  });
  const std::optional<YamlNode> decision = review("authorization", "SubjectAccessReview", question);
  if (!decision) return Access::Unavailable;
  Caller caller{user["username"].text};
  for (const YamlNode& group : user["groups"].children) caller.groups.push_back(group.text);
  return {(*decision)["allowed"].boolean().value_or(false) ? Access::Granted : Access::Forbidden, std::move(caller)};
}

std::optional<YamlNode> AccessReview::review(std::string_view group, std::string_view kind, const std::string& spec) {
  {
    const std::lock_guard lock(mutex_);
    const Monotonic::time_point now = Monotonic::now();
    std::erase_if(answers_, [&](const auto& entry) { return entry.second.expires <= now; });
    if (const auto known = answers_.find(spec); known != answers_.end()) return known->second.status;
  }
  std::string body = json_object([&](JsonWriter& json) {
    json.field("apiVersion", fmt::format("{}.k8s.io/v1", group)).field("kind", kind).key("spec").raw(spec);
  });
  ApiReply reply = send({.method = "POST",
                         .path = fmt::format("/apis/{}.k8s.io/v1/{}s", group, lower_case(kind)),
                         .body = std::move(body),
                         .timeout = troubles_.outage().empty() ? kTimeout : kTimeoutInOutage});
  if (!reply.ok()) {
    // Only a refusal of our own rights is sure not to quote the token.
    if (reply.status != 403) reply.body.clear();
    troubles_.request_failed(fmt::format("create a {}", kind), reply);
    return std::nullopt;
  }
  troubles_.request_worked();
  YamlNode status = parse_reply(reply.body)["status"];
  const std::lock_guard lock(mutex_);
  if (answers_.size() < kMostAnswers) answers_[spec] = {status, Monotonic::now() + kRemembered};
  return status;
}

ApiReply AccessReview::send(const ApiRequest& request) {
  std::unique_lock lock(mutex_);
  if (idle_clients_.empty()) idle_clients_.push_back(connect_());
  std::unique_ptr<ApiClient> client = std::move(idle_clients_.back());
  idle_clients_.pop_back();
  lock.unlock();
  ApiReply reply = client->send(request);
  lock.lock();
  idle_clients_.push_back(std::move(client));
  return reply;
}

}  // namespace rota
