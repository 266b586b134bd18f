#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "replay/log/point.h"

namespace rota {

// A command's flags without their dashes, which are also its route's query parameters. A switch is on if its value is
// empty or "true".
using ReportParameters = std::map<std::string, std::string, std::less<>>;

// One that a report takes, as --help shows it.
struct ReportParameter {
  std::string name;
  std::string value_name;  // Empty for a switch.
  std::string help;
  std::string default_value;
  std::vector<std::string> choices;  // If it takes nothing else.
  bool is_sent = false;              // For a file: a daemon gets its text, as the parameter text_of(name).
};

inline std::string text_of(std::string_view file_parameter) { return std::string(file_parameter) + "-text"; }

// Its help lists the choices, of which the first is the default.
ReportParameter choice_parameter(std::string name, std::string value_name, std::vector<std::string> choices);

// Returns a file's text, or throws if it is longer than the limit. Only a command that reads the log itself has one,
// so that no client can name a file of the daemon's.
using FileReader = std::string (*)(const std::string& path, std::size_t limit);

namespace audit {

struct NamedFile {
  std::string name;
  FileReader reader = nullptr;
  std::string text;  // In place of a reader.

  std::string read(std::size_t limit) const { return reader != nullptr ? reader(name, limit) : text; }
};

// Hands each parameter out once, so that those left over are unknown. Every method throws BadParameter.
class Parameters {
 public:
  // `declared` must outlive it.
  Parameters(std::span<const ReportParameter> declared, ReportParameters given, Time now, FileReader files)
      : declared_(declared), given_(std::move(given)), now_(now), files_(files) {}

  Time now() const { return now_; }

  // What was given, or else the default, if there is one. It must be declared.
  std::optional<std::string> text(std::string_view name);
  // What was given, for what is no flag on a command line.
  std::optional<std::string> operand(std::string_view name);
  // Its place among the declared choices.
  std::size_t choice(std::string_view name);
  bool is_on(std::string_view name);
  std::optional<Point> point(std::string_view name);
  std::optional<Time> time(std::string_view name);
  std::size_t row_limit(std::string_view name);
  std::optional<NamedFile> file(std::string_view name);

  void refuse_the_rest() const;
  [[noreturn]] static void refuse(std::string_view name, std::string_view wanted, std::string_view value);

 private:
  const ReportParameter& declaration_of(std::string_view name) const;

  std::span<const ReportParameter> declared_;
  ReportParameters given_;
  Time now_;
  FileReader files_;
};

}  // namespace audit
}  // namespace rota
