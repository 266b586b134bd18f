#include "tools/http/open_routes.h"

#include "tools/web/assets.h"

namespace rota {
namespace {

HttpResponse asset_response(const WebAsset& asset, const ApiOptions& options) {
  std::string policy = "default-src 'self'; base-uri 'none'; form-action 'none'";
  // Another site could frame the page, and lure clicks onto buttons that need no token.
  if (options.commands != nullptr && !options.authorize) policy += "; frame-ancestors 'self'";
  return {.content_type = std::string(asset.content_type),
          .body = std::string(asset.content),
          .headers = {{"Cache-Control", "no-cache"}, {"Content-Security-Policy", std::move(policy)}}};
}

}  // namespace

std::optional<HttpResponse> answer_open_route(Call& call, const ApiOptions& options) {
  const HttpRequest& request = call.request();
  if (!call.is_well_formed()) return error_response(400, "The path or query is not properly percent-encoded");
  if (request.method == "OPTIONS") return HttpResponse();
  std::optional<HttpResponse> response;
  if (call.matches("/readyz")) {
    response = options.is_ready() ? text_response(200, "ok\n") : text_response(503, "not ready\n");
  } else if (call.matches("/livez")) {
    response = text_response(200, "ok\n");
  } else if (call.matches("/ws/v1/fullstatedump")) {
    // The query is well formed, so it is safe in a header.
    const std::string location = "/debug/fullstatedump" + request.target.substr(request.path().size());
    response = HttpResponse{.status = 301, .headers = {{"Location", location}}};
  } else if (call.matches("") || call.matches("/ui/:file")) {
    const std::string_view file = call.part("file");
    if (const auto asset = find_web_asset(file.empty() ? "index.html" : file))
      response = asset_response(*asset, options);
  }
  return response && request.method != "GET" ? wrong_method("GET") : response;
}

HttpResponse wrong_method(std::string_view allowed) {
  HttpResponse response = error_response(405, "This route takes only " + std::string(allowed));
  response.headers.emplace_back("Allow", std::string(allowed) + ", OPTIONS");
  return response;
}

}  // namespace rota
