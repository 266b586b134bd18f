#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "engine/queues/scope.h"
#include "replay/log/point.h"
#include "tools/http/gate.h"
#include "tools/http/server.h"

namespace rota {

// Ends a call with this status, in YuniKorn's error shape.
class HttpError : public std::runtime_error {
 public:
  HttpError(int status, const std::string& message) : std::runtime_error(message), status_(status) {}
  int status() const { return status_; }

 private:
  int status_;
};

// One request to the API with its target decoded, and the way to answer it. One thread at a time may use it.
class Call {
 public:
  using Parameters = std::map<std::string, std::string, std::less<>>;

  Call(HttpRequest request, std::shared_ptr<HttpExchange> exchange);

  const HttpRequest& request() const { return request_; }
  const std::shared_ptr<HttpExchange>& exchange() const { return exchange_; }
  // If not, it has no path or query.
  bool is_well_formed() const { return well_formed_; }

  // Whether the path fits a pattern such as "/ws/v1/partition/:partition". If so, part() has what each name stood for.
  bool matches(std::string_view pattern);
  bool has_part(std::string_view name) const { return parts_.contains(name); }
  // Empty if the pattern has no such name.
  std::string_view part(std::string_view name) const;

  // Of a repeated parameter, the first.
  const Parameters& query() const { return query_; }
  // Empty if it is absent.
  std::string_view text(std::string_view parameter) const;
  // These two are unset if the parameter is absent, and throw if it is malformed.
  std::optional<std::uint64_t> number(std::string_view parameter) const;
  std::optional<Point> point(Time now) const;

  const Rights& rights() const { return rights_; }
  // What the caller may see, and what they may command: null if nothing. Both are everything, unless the API has
  // narrowed them before it lets a route answer.
  const Scope& scope() const { return rights_.reads_everything ? Scope::everything() : member_scope_; }
  const Scope* command_scope() const;
  // Those of a member.
  const std::vector<std::string>& subtrees() const { return member_scope_.subtrees(); }

  // The caller has no more than their own applications, until widen_by() adds the subtrees.
  void admit(Rights rights, bool are_commands_on);
  void widen_by(const Configuration& today);
  // No answer will let another site's page read it.
  void forbid_cors() { allows_cors_ = false; }

  // Both add the headers that every answer has. A large reply is compressed if the client allows it.
  void reply(HttpResponse response) const;
  void begin_stream(HttpResponse head) const;
  // Answers with the status that fits the exception being handled.
  void fail() const;

 private:
  void add_common_headers(HttpResponse& response) const;

  HttpRequest request_;
  std::shared_ptr<HttpExchange> exchange_;
  bool well_formed_ = false;
  std::vector<std::string> segments_;
  Parameters query_;
  Rights rights_ = Rights::of_anonymous();
  Scope member_scope_;
  bool are_commands_on_ = true;
  bool allows_cors_ = true;
  std::map<std::string_view, std::size_t> parts_;  // Indexes into `segments_`.
};

// Throws HttpError, with `name`, if it is none.
std::uint64_t whole_number(std::string_view name, std::string_view digits);

}  // namespace rota
