#include "tools/http/other_sites.h"

#include <fmt/core.h>

#include <boost/url/parse.hpp>

#include "engine/objects/text.h"
#include "tools/http/call.h"
#include "tools/http/listen_address.h"

namespace rota {
namespace {

bool names_loopback(std::string_view host_header) {
  const auto authority = boost::urls::parse_authority(host_header);
  return authority && !authority->has_userinfo() && is_loopback_host(authority->host_address());
}

// A proxy may end TLS, so the scheme says nothing.
bool is_origin_of(std::string_view origin, std::string_view host_header) {
  const auto url = boost::urls::parse_absolute_uri(origin);
  return url && !host_header.empty() && equal_in_any_case(url->encoded_authority(), host_header);
}

bool is_from_other_site(const HttpRequest& request, bool may_be_proxied) {
  const std::string_view site = request.header("sec-fetch-site");
  if (!is_one_of(site, {"", "same-origin", "none"})) return true;
  const std::string_view origin = request.header("origin");
  if (origin.empty() || is_origin_of(origin, request.header("host"))) return false;
  // An ingress may have replaced the host. No page can set either of these headers.
  return !may_be_proxied || (site != "same-origin" && !is_origin_of(origin, request.header("x-forwarded-host")));
}

}  // namespace

void refuse_other_sites(const HttpRequest& request, bool requires_tokens) {
  if (is_from_other_site(request, requires_tokens) || !request.header("access-control-request-method").empty()) {
    throw HttpError(403, "Commands are not taken from another site's page");
  }
  const std::string_view host = request.header("host");
  if (requires_tokens || host.empty() || names_loopback(host)) return;
  throw HttpError(403, fmt::format("Without --require-tokens, commands are taken only at localhost or a loopback "
                                   "address, and not at {}, which could be another site's name",
                                   in_quotes(host)));
}

}  // namespace rota
