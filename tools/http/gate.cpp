#include "tools/http/gate.h"

#include <fmt/core.h>

#include "engine/objects/text.h"
#include "tools/http/call.h"

namespace rota {
namespace {

// The verbs `command` and `member` are held for all routes or for none.
constexpr std::string_view kOwnRoutes = "/rota/v1/*";

bool is_granted(Access access) {
  if (access == Access::Unauthenticated) throw HttpError(401, "The token is not valid");
  if (access == Access::Unavailable) {
    throw HttpError(503, "The token cannot be checked now: the API server is out of reach, or refuses Rota's question");
  }
  return access == Access::Granted;
}

}  // namespace

std::string_view bearer_token(const HttpRequest& request) {
  const std::string_view credentials = request.header("authorization");
  constexpr std::string_view kScheme = "bearer ";
  if (lower_case(credentials.substr(0, kScheme.size())) != kScheme) throw HttpError(401, "A bearer token is needed");
  return credentials.substr(kScheme.size());
}

Rights review_rights(const Authorize& authorize, const HttpRequest& request, Purpose purpose) {
  const std::string_view token = bearer_token(request);
  const auto has = [&](std::string_view verb, std::string_view path) {
    return is_granted(authorize(token, verb, path).access);
  };
  TokenVerdict reading = authorize(token, "get", request.path());
  Rights rights{std::move(reading.caller), is_granted(reading.access)};
  if (!rights.reads_everything && purpose == Purpose::DryRun) rights.reads_everything = has("post", request.path());
  rights.caller.is_operator = has("command", kOwnRoutes);
  rights.is_member = !(rights.reads_everything && rights.caller.is_operator) && has("member", kOwnRoutes);

  if (purpose == Purpose::Command) {
    if (!rights.may_command()) throw HttpError(403, why_no_right_to_command(rights.caller));
  } else if (!rights.reads_everything && !(purpose == Purpose::Identify ? rights.may_command() : rights.is_member)) {
    throw HttpError(403, "The token's user may not read this");
  }
  return rights;
}

std::string why_no_right_to_command(const Caller& caller) {
  return fmt::format(
      "The user {} may not give commands: that takes the verb 'command' (role rota-operator) or 'member' (role "
      "rota-member) on {}",
      in_quotes(caller.user), kOwnRoutes);
}

}  // namespace rota
