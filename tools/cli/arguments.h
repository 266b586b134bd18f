#pragma once

#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/time.h"

namespace rota {

// The command line is wrong: exit status 2. Any other exception is exit status 1.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Flag {
  enum class Takes { Value, Values, Nothing };

  std::string name;  // Without the dashes.
  std::string value_name;
  std::string help;
  std::string default_value;
  Takes takes = Takes::Value;
  std::vector<std::string> choices;  // What a shell offers for its value.
  // No variable sets it. One that is meant for another command, such as ROTA_OUTPUT=csv, would break this one.
  bool has_no_variable = false;
};

// The letter of its short form, which is the same on every command.
std::optional<char> letter_of(const Flag& flag);
// With their dashes.
std::vector<std::string> spellings_of(const Flag& flag);
// With its default.
std::string help_of(const Flag& flag);
// Its value is then in RFC 3339 by the time that a command sees it, if it is a time at all.
inline bool takes_time(const Flag& flag) { return flag.value_name == "TIME" || flag.value_name == "POINT"; }

inline constexpr std::string_view kTypedTimesHelp =
    "A time may also be 2026-01-05, '2026-01-05 03:00', today, yesterday or now. Without a zone it is in\n"
    "that of $TZ, as tables are. JSON and CSV are in UTC.";

// A parsed command line. Each accessor throws UsageError, naming the flag, if its value is missing or malformed.
class Arguments {
 public:
  struct Given {
    std::string name;
    std::string value;
  };

  // Throws UsageError if a flag whose value is named DIR or FILE is given a URL.
  Arguments(std::span<const Flag> flags, std::vector<Given> given, std::vector<std::string> operands);

  // Whether the user gave it.
  bool has(std::string_view flag) const { return !all(flag).empty(); }
  std::vector<std::string> all(std::string_view flag) const;
  // What was given, or else the default.
  std::string text(std::string_view flag) const;
  // What was given, or else nothing.
  std::string text_if_given(std::string_view flag) const { return has(flag) ? text(flag) : ""; }
  std::string choice(std::string_view flag, std::initializer_list<std::string_view> allowed) const;
  // Not negative.
  Duration duration(std::string_view flag) const;
  Duration positive_duration(std::string_view flag) const;
  std::vector<Duration> durations(std::string_view flag) const;

  const std::vector<std::string>& operands() const { return operands_; }

 private:
  std::span<const Flag> flags_;
  std::vector<Given> given_;
  std::vector<std::string> operands_;
};

// --output, for a command that prints a few lines or else one JSON object.
Flag output_flag();
bool wants_json(const Arguments& arguments);
// For such a command: `text`, or else an object that has it as its field `key`.
void print_text(const Arguments& arguments, std::string_view key, std::string_view text);

// The first operand. Throws UsageError, with a suggestion, unless it is one of `subjects`.
std::string subject_in(const Arguments& arguments, const std::vector<std::string>& subjects);

}  // namespace rota
