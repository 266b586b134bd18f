#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace rota {

class JsonWriter;

using HttpHeaders = std::vector<std::pair<std::string, std::string>>;

struct HttpRequest {
  std::string method = "GET";
  std::string target;   // The path and query, as sent.
  HttpHeaders headers;  // Names are in lower case.
  std::string body;
  std::string peer;  // The client's IP address.

  // Empty if there is none.
  std::string_view header(std::string_view lower_case_name) const {
    for (const auto& [name, value] : headers) {
      if (name == lower_case_name) return value;
    }
    return {};
  }
  // Not decoded.
  std::string_view path() const { return std::string_view(target).substr(0, target.find('?')); }
};

struct HttpResponse {
  int status = 200;
  std::string content_type;
  std::string body;
  HttpHeaders headers;  // Users' text only if it is percent-encoded.
};

inline constexpr std::string_view kJsonType = "application/json; charset=UTF-8";

HttpResponse json_response(std::string body);
HttpResponse text_response(int status, std::string body);
// In YuniKorn's shape: {"status_code", "message", "description"}, and any fields that `add_fields` writes.
HttpResponse error_response(int status, std::string_view message,
                            const std::function<void(JsonWriter&)>& add_fields = {});

}  // namespace rota
