#include "tools/http/call.h"

#include <fmt/core.h>

#include <boost/url/parse.hpp>

#include "engine/objects/text.h"
#include "replay/report_io/errors.h"
#include "storage/bucket.h"
#include "tools/http/gzip.h"

namespace rota {
namespace {

constexpr std::size_t kSmallestCompressedBytes = 1400;

std::string_view take_segment(std::string_view& pattern) {
  const std::string_view segment = pattern.substr(1, pattern.find('/', 1) - 1);
  pattern.remove_prefix(segment.size() + 1);
  return segment;
}

}  // namespace

Call::Call(HttpRequest request, std::shared_ptr<HttpExchange> exchange)
    : request_(std::move(request)), exchange_(std::move(exchange)) {
  const auto url = boost::urls::parse_origin_form(request_.target);
  well_formed_ = url.has_value();
  if (!well_formed_) return;
  for (std::string segment : url->segments()) segments_.push_back(std::move(segment));
  if (!segments_.empty() && segments_.back().empty()) segments_.pop_back();
  for (const auto parameter : url->encoded_params()) {
    std::string name = parameter.key.decode();
    // In a time, a bare plus is the sign of its offset.
    boost::urls::encoding_opts options;
    options.space_as_plus = name != "at" && name != "from" && name != "to";
    if (!name.empty()) query_.emplace(std::move(name), parameter.value.decode(options));
  }
}

bool Call::matches(std::string_view pattern) {
  parts_.clear();
  std::size_t index = 0;
  for (; !pattern.empty() && index < segments_.size(); ++index) {
    const std::string_view wanted = take_segment(pattern);
    if (wanted.starts_with(':')) {
      parts_[wanted.substr(1)] = index;
    } else if (wanted != segments_[index]) {
      return false;
    }
  }
  return pattern.empty() && index == segments_.size();
}

std::string_view Call::part(std::string_view name) const {
  const auto found = parts_.find(name);
  return found == parts_.end() ? std::string_view() : segments_.at(found->second);
}

std::string_view Call::text(std::string_view parameter) const {
  const auto found = query_.find(parameter);
  return found == query_.end() ? std::string_view() : found->second;
}

std::optional<std::uint64_t> Call::number(std::string_view parameter) const {
  const std::string_view digits = text(parameter);
  return digits.empty() ? std::nullopt : std::optional(whole_number(parameter, digits));
}

std::optional<Point> Call::point(Time now) const {
  return query_.contains("at") ? std::optional(parse_point(text("at"), now)) : std::nullopt;
}

const Scope* Call::command_scope() const {
  if (!are_commands_on_ || !rights_.may_command()) return nullptr;
  return rights_.caller.is_operator ? &Scope::everything() : &member_scope_;
}

void Call::admit(Rights rights, bool are_commands_on) {
  rights_ = std::move(rights);
  are_commands_on_ = are_commands_on;
  widen_by({});
}

void Call::widen_by(const Configuration& today) {
  member_scope_ = Scope(today, {.user = rights_.caller.user, .groups = rights_.caller.groups});
}

void Call::reply(HttpResponse response) const {
  add_common_headers(response);
  if (response.body.size() >= kSmallestCompressedBytes) {
    response.headers.emplace_back("Vary", "Accept-Encoding");
    if (accepts_gzip(lower_case(request_.header("accept-encoding")))) {
      response.body = gzip(response.body);
      response.headers.emplace_back("Content-Encoding", "gzip");
    }
  }
  exchange_->reply(std::move(response));
}

void Call::begin_stream(HttpResponse head) const {
  add_common_headers(head);
  exchange_->begin_stream(std::move(head));
}

void Call::fail() const {
  try {
    throw;
  } catch (const HttpError& error) {
    reply(error_response(error.status(), error.what()));
  } catch (const Forbidden& error) {
    reply(error_response(403, error.what()));
  } catch (const NotInLog& error) {
    reply(error_response(404, error.what()));
  } catch (const InputError& error) {
    reply(error_response(400, error.what()));
  } catch (const BucketError& error) {
    reply(error_response(503, error.what()));
  } catch (const std::exception& error) {
    reply(error_response(500, error.what()));
  }
}

void Call::add_common_headers(HttpResponse& response) const {
  const bool is_post = request_.method == "POST" || request_.header("access-control-request-method") == "POST";
  HttpHeaders& headers = response.headers;
  if (allows_cors_) {
    headers.emplace_back("Access-Control-Allow-Origin", "*");
    headers.emplace_back("Access-Control-Allow-Methods", is_post ? "OPTIONS, POST" : "GET, OPTIONS");
    headers.emplace_back("Access-Control-Allow-Headers", "X-Requested-With,Content-Type,Accept,Origin");
  }
  headers.emplace_back("X-Content-Type-Options", "nosniff");
  if (response.status == 401) headers.emplace_back("WWW-Authenticate", "Bearer");
  if (response.status == 429 || response.status == 503) headers.emplace_back("Retry-After", "1");
}

std::uint64_t whole_number(std::string_view name, std::string_view digits) {
  if (const auto value = parse_integer<std::uint64_t>(digits)) return *value;
  throw HttpError(400, fmt::format(R"("{}" must be a whole number, not "{}")", name, digits));
}

}  // namespace rota
