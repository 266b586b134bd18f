#include "replay/report_io/parameters.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "replay/report_io/errors.h"
#include "replay/report_io/text.h"

namespace rota {

ReportParameter choice_parameter(std::string name, std::string value_name, std::vector<std::string> choices) {
  std::string help = fmt::format("{} or {}", fmt::join(choices.begin(), choices.end() - 1, ", "), choices.back());
  std::string first = choices.front();
  return {std::move(name), std::move(value_name), std::move(help), std::move(first), std::move(choices)};
}

namespace audit {

std::optional<std::string> Parameters::text(std::string_view name) {
  const std::string& fallback = declaration_of(name).default_value;
  if (std::optional<std::string> value = operand(name)) return value;
  return fallback.empty() ? std::nullopt : std::optional(fallback);
}

std::optional<std::string> Parameters::operand(std::string_view name) {
  auto entry = given_.extract(std::string(name));
  return entry ? std::optional(std::move(entry.mapped())) : std::nullopt;
}

std::size_t Parameters::choice(std::string_view name) {
  const std::vector<std::string>& choices = declaration_of(name).choices;
  const std::string value = text(name).value_or("");
  const auto found = std::ranges::find(choices, value);
  if (found == choices.end()) refuse(name, fmt::format("one of {}", fmt::join(choices, ", ")), value);
  return static_cast<std::size_t>(found - choices.begin());
}

bool Parameters::is_on(std::string_view name) {
  const std::string value = text(name).value_or("false");
  if (!value.empty() && value != "true" && value != "false") refuse(name, "true or false", value);
  return value != "false";
}

std::optional<Point> Parameters::point(std::string_view name) {
  const std::optional<std::string> value = text(name);
  try {
    return value ? std::optional(parse_point(*value, now_)) : std::nullopt;
  } catch (const InputError& error) {
    throw BadParameter(fmt::format("--{}: {}", name, printable(error.what())));
  }
}

std::optional<Time> Parameters::time(std::string_view name) {
  const std::optional<Point> value = point(name);
  if (!value) return std::nullopt;
  if (const Seq* seq = std::get_if<Seq>(&*value)) refuse(name, "a time or a duration ago", std::to_string(*seq));
  return std::get<Time>(*value);
}

std::size_t Parameters::row_limit(std::string_view name) {
  const std::string value = text(name).value_or("");
  if (value == "all") return std::numeric_limits<std::size_t>::max();
  const std::size_t rows = parse_integer<std::size_t>(value).value_or(0);
  if (rows == 0) refuse(name, "a number above 0, or all", value);
  return rows;
}

std::optional<NamedFile> Parameters::file(std::string_view name) {
  const std::optional<std::string> path = text(name);
  if (!path && declaration_of(name).is_sent) {
    if (std::optional<std::string> sent = operand(text_of(name)))
      return NamedFile{text_of(name), nullptr, std::move(*sent)};
  }
  if (!path) return std::nullopt;
  if (files_ == nullptr) throw BadParameter(fmt::format("--{} names a local file, and so goes only with --data", name));
  return NamedFile{*path, files_};
}

void Parameters::refuse_the_rest() const {
  if (!given_.empty()) throw BadParameter(fmt::format("there is no parameter '{}'", printable(given_.begin()->first)));
}

void Parameters::refuse(std::string_view name, std::string_view wanted, std::string_view value) {
  throw BadParameter(fmt::format("--{} takes {}, not '{}'", name, wanted, printable(value)));
}

const ReportParameter& Parameters::declaration_of(std::string_view name) const {
  const auto found = std::ranges::find(declared_, name, &ReportParameter::name);
  ROTA_CHECK(found != declared_.end(), "a report reads a parameter that it does not declare");
  return *found;
}

}  // namespace audit
}  // namespace rota
