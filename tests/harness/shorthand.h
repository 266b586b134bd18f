#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Manifests of one line each, which tests/scenarios/README.md describes:
//
//   node n cpu=4
//   pod a app=spark-1 queue=root.etl run-for=10s

namespace rota {

// A line that starts at the margin, and the indented lines under it.
struct Statement {
  int line = 0;
  std::string text;
  std::vector<std::string> words;                             // Those without '='. There is at least one.
  std::vector<std::pair<std::string, std::string>> settings;  // KEY=VALUE.
  std::string body;

  // Empty if there is none.
  std::string word(std::size_t index) const { return index < words.size() ? words[index] : ""; }
  std::string setting(std::string_view key, std::string_view otherwise = "") const;
};

std::vector<Statement> parse_statements(std::string_view text);

bool describes_object(const Statement& statement);
// YAML documents. Throws InputError for a setting that it does not know.
std::string manifest_of(const Statement& statement);

// The manifests of a text that only describes objects.
std::string from_shorthand(std::string_view text);

}  // namespace rota
