#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "tools/http/gate.h"
#include "tools/kubernetes/api_client.h"
#include "tools/kubernetes/operator_log.h"

namespace rota {

// Asks the API server whose a bearer token is (TokenReview), and whether that user has a verb on a path
// (SubjectAccessReview, as a non-resource URL). Safe on any thread.
class AccessReview {
 public:
  static constexpr Duration kRemembered = std::chrono::seconds(10);

  // `troubles` must outlive it.
  AccessReview(std::function<std::unique_ptr<ApiClient>()> connect, TroubleLog& troubles)
      : connect_(std::move(connect)), troubles_(troubles) {}

  // Blocks, unless it remembers both answers.
  TokenVerdict check(std::string_view token, std::string_view verb, std::string_view path);

 private:
  struct Answer {
    YamlNode status;
    Monotonic::time_point expires;
  };

  // The review's `status`. Unset if there is no answer.
  std::optional<YamlNode> review(std::string_view group, std::string_view kind, const std::string& spec);
  ApiReply send(const ApiRequest& request);

  std::function<std::unique_ptr<ApiClient>()> connect_;
  TroubleLog& troubles_;
  std::mutex mutex_;
  std::map<std::string, Answer> answers_;  // By the review's `spec`.
  std::vector<std::unique_ptr<ApiClient>> idle_clients_;
};

}  // namespace rota
