#include "tools/cli/arguments.h"

#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "engine/objects/json_writer.h"
#include "replay/report_io/text.h"
#include "storage/buckets/open_bucket.h"

namespace rota {
namespace {

Duration duration_of(std::string_view flag, std::string_view text) {
  const std::optional<Duration> duration = parse_duration(text);
  if (!duration || *duration < Duration::zero()) {
    throw UsageError(fmt::format("--{} takes a duration such as 30s or 1h30m, not '{}'", flag, audit::printable(text)));
  }
  return *duration;
}

// As a path, "s3://b/p" is the folder "s3:" here. Only the scheme is shown, since the rest may hold a password.
void refuse_url(const Flag& flag, std::string_view value) {
  if (!is_url(value)) return;
  const std::string_view scheme = value.substr(0, value.find(':'));
  throw UsageError(fmt::format("--{} takes the path of a local {}, not a URL ({}://...)", flag.name,
                               flag.value_name == "DIR" ? "directory" : "file", scheme));
}

}  // namespace

std::optional<char> letter_of(const Flag& flag) {
  if (flag.name == "all-namespaces") return 'A';
  return is_one_of(flag.name, {"namespace", "output", "watch"}) ? std::optional(flag.name.front()) : std::nullopt;
}

std::vector<std::string> spellings_of(const Flag& flag) {
  std::vector<std::string> spellings{"--" + flag.name};
  if (const std::optional<char> letter = letter_of(flag)) spellings.push_back({'-', *letter});
  return spellings;
}

std::string help_of(const Flag& flag) {
  return flag.default_value.empty() ? flag.help : fmt::format("{} (default: {})", flag.help, flag.default_value);
}

Arguments::Arguments(std::span<const Flag> flags, std::vector<Given> given, std::vector<std::string> operands)
    : flags_(flags), given_(std::move(given)), operands_(std::move(operands)) {
  for (const Flag& flag : flags_) {
    if (!is_one_of(flag.value_name, {"DIR", "FILE"})) continue;
    for (const std::string& value : all(flag.name)) refuse_url(flag, value);
  }
}

std::vector<std::string> Arguments::all(std::string_view flag) const {
  std::vector<std::string> values;
  for (const Given& each : given_) {
    if (each.name == flag) values.push_back(each.value);
  }
  return values;
}

std::string Arguments::text(std::string_view flag) const {
  if (const std::vector<std::string> values = all(flag); !values.empty()) return values.back();
  const auto declared = std::ranges::find(flags_, flag, &Flag::name);
  if (declared == flags_.end() || declared->default_value.empty()) {
    throw UsageError(fmt::format("--{} is required", flag));
  }
  return declared->default_value;
}

std::string Arguments::choice(std::string_view flag, std::initializer_list<std::string_view> allowed) const {
  std::string value = text(flag);
  if (std::ranges::find(allowed, value) == allowed.end()) {
    throw UsageError(
        fmt::format("--{} takes one of {}, not '{}'", flag, fmt::join(allowed, ", "), audit::printable(value)));
  }
  return value;
}

Duration Arguments::duration(std::string_view flag) const { return duration_of(flag, text(flag)); }

Duration Arguments::positive_duration(std::string_view flag) const {
  const Duration value = duration(flag);
  if (value == Duration::zero()) throw UsageError(fmt::format("--{} must be more than 0", flag));
  return value;
}

std::vector<Duration> Arguments::durations(std::string_view flag) const {
  std::vector<Duration> values;
  for (const std::string& each : all(flag)) values.push_back(duration_of(flag, each));
  return values;
}

Flag output_flag() {
  return {.name = "output",
          .value_name = "FORM",
          .help = "table, text or json",
          .default_value = "table",
          .choices = {"table", "text", "json"},
          .has_no_variable = true};
}

bool wants_json(const Arguments& arguments) { return arguments.choice("output", {"table", "text", "json"}) == "json"; }

void print_text(const Arguments& arguments, std::string_view key, std::string_view text) {
  if (wants_json(arguments)) {
    std::cout << json_object([&](JsonWriter& json) { json.field(key, text); }) << '\n';
  } else {
    std::cout << text;
  }
}

std::string subject_in(const Arguments& arguments, const std::vector<std::string>& subjects) {
  if (arguments.operands().empty()) throw UsageError(fmt::format("name one of {}", fmt::join(subjects, ", ")));
  const std::string& word = arguments.operands().front();
  if (std::ranges::count(subjects, word) > 0) return word;
  throw UsageError(fmt::format("'{}' is not one of {}{}", audit::printable(word), fmt::join(subjects, ", "),
                               audit::suggestion(word, subjects)));
}

}  // namespace rota
