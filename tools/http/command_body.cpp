#include "tools/http/command_body.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/json/parse.hpp>

#include "engine/objects/text.h"

namespace rota {
namespace {

constexpr std::size_t kLongestCommandBody = 16 * 1024;

// The first names its subject.
std::vector<std::string_view> fields_of(CommandKind kind) {
  switch (kind) {
    case CommandKind::Pause:
      return {"queue", "for", "newOnly", "reason"};
    case CommandKind::Resume:
      return {"queue", "reason"};
    case CommandKind::Hold:
      return {"application", "for", "reason"};
    case CommandKind::Move:
      return {"application", "to", "reason"};
    case CommandKind::Release:
    case CommandKind::Top:
    case CommandKind::Cancel:
      break;
  }
  return {"application", "reason"};
}

boost::json::object json_body_of(const HttpRequest& request) {
  // No form can send this type, and no other site's script without a preflight.
  if (!equal_in_any_case(trimmed(split(request.header("content-type"), ';').front()), "application/json")) {
    throw HttpError(415, "A command needs the header Content-Type: application/json");
  }
  std::string_view text = request.body;
  if (text.size() > kLongestCommandBody) {
    throw HttpError(413, fmt::format("A command's body has at most {} bytes", kLongestCommandBody));
  }
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  boost::json::error_code error;
  boost::json::value body = boost::json::parse(text, error);
  if (error) throw HttpError(400, "The body is not JSON in UTF-8: " + error.message());
  if (!body.is_object()) throw HttpError(400, "The body must be a JSON object");
  return std::move(body.as_object());
}

// Null stands for a field that is left out.
const boost::json::value* field_in(const boost::json::object& body, std::string_view name) {
  const boost::json::value* value = body.if_contains(name);
  return value == nullptr || value->is_null() ? nullptr : value;
}

std::optional<std::string> text_in(const boost::json::object& body, std::string_view name) {
  const boost::json::value* value = field_in(body, name);
  if (value == nullptr) return std::nullopt;
  if (!value->is_string()) throw HttpError(400, fmt::format("\"{}\" must be a string", name));
  return std::string(value->get_string());
}

std::string name_in(const boost::json::object& body, std::string_view field) {
  std::string name = text_in(body, field).value_or("");
  if (name.empty()) throw HttpError(400, fmt::format("\"{}\" is missing or empty", field));
  return name;
}

std::optional<Duration> length_in(const boost::json::object& body) {
  const std::optional<std::string> text = text_in(body, "for");
  if (!text) return std::nullopt;
  if (const std::optional<Duration> length = parse_duration(*text)) return length;
  throw HttpError(400, fmt::format("\"for\" must be a duration such as 30m or 2h, not {}", in_quotes(*text)));
}

bool truth_in(const boost::json::object& body, std::string_view name) {
  const boost::json::value* value = field_in(body, name);
  if (value != nullptr && !value->is_bool()) throw HttpError(400, fmt::format("\"{}\" must be true or false", name));
  return value != nullptr && value->get_bool();
}

}  // namespace

CommandRequest read_command(const Call& call, CommandKind kind) {
  if (!call.query().empty()) {
    throw HttpError(400, fmt::format("A command acts on the present and takes only a JSON body, not the parameter {}",
                                     in_quotes(call.query().begin()->first)));
  }
  const boost::json::object body = json_body_of(call.request());
  const std::vector<std::string_view> fields = fields_of(kind);
  for (const auto& member : body) {
    const std::string_view name = member.key();
    if (member.value().is_null() || std::ranges::count(fields, name) > 0) continue;
    throw HttpError(400, fmt::format(R"({} has no field {}: it takes "{}")", name_of(kind), in_quotes(name),
                                     fmt::join(fields, R"(", ")")));
  }
  return {.kind = kind,
          .subject = name_in(body, fields.front()),
          .destination = kind == CommandKind::Move ? name_in(body, "to") : "",
          .length = length_in(body),
          .new_only = truth_in(body, "newOnly"),
          .reason = text_in(body, "reason").value_or(""),
          .caller = call.rights().caller};
}

}  // namespace rota
