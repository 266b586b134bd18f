#include "tools/http/open_routes.h"

namespace rota {

std::optional<HttpResponse> answer_open_route(Call& call, const std::function<bool()>& is_ready) {
  const HttpRequest& request = call.request();
  if (!call.is_well_formed()) return error_response(400, "The path or query is not properly percent-encoded");
  if (request.method == "OPTIONS") return HttpResponse();
  std::optional<HttpResponse> response;
  if (call.matches("/readyz")) {
    response = is_ready() ? text_response(200, "ok\n") : text_response(503, "not ready\n");
  } else if (call.matches("/livez")) {
    response = text_response(200, "ok\n");
  } else if (call.matches("/ws/v1/fullstatedump")) {
    // The query is well formed, so it is safe in a header.
    const std::string location = "/debug/fullstatedump" + request.target.substr(request.path().size());
    response = HttpResponse{.status = 301, .headers = {{"Location", location}}};
  }
  return response && request.method != "GET" ? wrong_method("GET") : response;
}

HttpResponse wrong_method(std::string_view allowed) {
  HttpResponse response = error_response(405, "This route takes only " + std::string(allowed));
  response.headers.emplace_back("Allow", std::string(allowed) + ", OPTIONS");
  return response;
}

}  // namespace rota
