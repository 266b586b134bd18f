#include "tools/http/command_body.h"

#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <map>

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

// The values last as long as their parser. Null stands for a field that is left out.
using BodyFields = std::map<std::string_view, simdjson::dom::element>;

simdjson::dom::object json_body_of(const HttpRequest& request, simdjson::dom::parser& parser) {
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
  simdjson::dom::element body;
  if (const simdjson::error_code error = parser.parse(std::string(text)).get(body)) {
    throw HttpError(400, fmt::format("The body is not JSON in UTF-8: {}", simdjson::error_message(error)));
  }
  if (!body.is_object()) throw HttpError(400, "The body must be a JSON object");
  return body.get_object().value();
}

// Readers differ on which of two equal keys counts, so a proxy's check could be of another command than the one given.
BodyFields fields_in(simdjson::dom::object body) {
  BodyFields fields;
  for (const auto [name, value] : body) {
    if (!fields.emplace(name, value).second) throw HttpError(400, "The body repeats the field " + in_quotes(name));
  }
  std::erase_if(fields, [](const auto& field) { return field.second.is_null(); });
  return fields;
}

std::optional<std::string> text_in(const BodyFields& body, std::string_view name) {
  const auto field = body.find(name);
  if (field == body.end()) return std::nullopt;
  if (!field->second.is_string()) throw HttpError(400, fmt::format("\"{}\" must be a string", name));
  return std::string(field->second.get_string().value());
}

std::string name_in(const BodyFields& body, std::string_view field) {
  std::string name = text_in(body, field).value_or("");
  if (name.empty()) throw HttpError(400, fmt::format("\"{}\" is missing or empty", field));
  return name;
}

std::optional<Duration> length_in(const BodyFields& body) {
  const std::optional<std::string> text = text_in(body, "for");
  if (!text) return std::nullopt;
  if (const std::optional<Duration> length = parse_duration(*text)) return length;
  throw HttpError(400, fmt::format("\"for\" must be a duration such as 30m or 2h, not {}", in_quotes(*text)));
}

bool truth_in(const BodyFields& body, std::string_view name) {
  const auto field = body.find(name);
  if (field == body.end()) return false;
  if (!field->second.is_bool()) throw HttpError(400, fmt::format("\"{}\" must be true or false", name));
  return field->second.get_bool().value();
}

}  // namespace

CommandRequest read_command(const Call& call, CommandKind kind) {
  if (!call.query().empty()) {
    throw HttpError(400, fmt::format("A command acts on the present and takes only a JSON body, not the parameter {}",
                                     in_quotes(call.query().begin()->first)));
  }
  simdjson::dom::parser parser;
  const BodyFields body = fields_in(json_body_of(call.request(), parser));
  const std::vector<std::string_view> fields = fields_of(kind);
  for (const auto& [name, value] : body) {
    if (std::ranges::count(fields, name) > 0) continue;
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
