#include "tools/http/message.h"

#include "engine/objects/json_writer.h"

namespace rota {

HttpResponse json_response(std::string body) {
  return {.content_type = std::string(kJsonType), .body = std::move(body)};
}

HttpResponse text_response(int status, std::string body) {
  return {.status = status, .content_type = "text/plain; charset=utf-8", .body = std::move(body)};
}

HttpResponse error_response(int status, std::string_view message, const std::function<void(JsonWriter&)>& add_fields) {
  HttpResponse response = json_response(json_object([&](JsonWriter& json) {
    json.field("status_code", status).field("message", message).field("description", message);
    if (add_fields) add_fields(json);
  }));
  response.status = status;
  return response;
}

}  // namespace rota
