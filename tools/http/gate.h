#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "engine/model/commands.h"
#include "tools/http/message.h"

// Who sends a request, and what the cluster's RBAC lets them do.

namespace rota {

enum class Access : std::uint8_t {
  Granted,
  Unauthenticated,  // 401.
  Forbidden,        // 403.
  Unavailable,      // 503: there was no way to tell.
};

struct TokenVerdict {
  TokenVerdict(Access verdict, Caller whose = {}) : access(verdict), caller(std::move(whose)) {}

  Access access;
  Caller caller;  // The token's user and groups, if it is valid.
};

// Whether a token's user has a verb on a path, which has no query. It may block, and several threads may call it.
using Authorize = std::function<TokenVerdict(std::string_view token, std::string_view verb, std::string_view path)>;

enum class Purpose : std::uint8_t {
  Read,      // It takes `get` on the path, or `member`.
  DryRun,    // Likewise, or `post` on the path.
  Command,   // It takes `command` or `member`.
  Identify,  // Any of the three will do.
};

struct Rights {
  Caller caller;
  bool reads_everything = false;
  bool is_member = false;

  // Everybody's, where no tokens are required.
  static Rights of_anonymous() { return {{.user = "anonymous", .is_operator = true}, true}; }
  bool may_command() const { return caller.is_operator || is_member; }
};

// Throws HttpError if the request has none.
std::string_view bearer_token(const HttpRequest& request);

// Blocks. Throws HttpError unless the caller has a right that serves the purpose.
Rights review_rights(const Authorize& authorize, const HttpRequest& request, Purpose purpose);

std::string why_no_right_to_command(const Caller& caller);

}  // namespace rota
