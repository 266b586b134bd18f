#include "tools/cli/flag_sources.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <set>

#include "engine/objects/text.h"
#include "engine/objects/yaml.h"
#include "engine/objects/yaml_spaces.h"
#include "replay/report_io/text.h"
#include "tools/cli/daemon_flags.h"
#include "tools/files/read_file.h"

namespace rota {
namespace {

constexpr std::size_t kMaxFileBytes = 1 << 20;

// "ROTA_LEADER_ELECT" for "leader-elect".
std::string variable_for(std::string_view flag) {
  std::string name = "ROTA_";
  for (const unsigned char letter : flag) name += letter == '-' ? '_' : static_cast<char>(std::toupper(letter));
  return name;
}

class FlagSet {
 public:
  explicit FlagSet(std::span<const Flag> declared) : declared_(declared) {}

  void read_command_line(std::span<const Arguments::Given> command_line) {
    for (const Arguments::Given& given : command_line) {
      settled_.insert(given.name);
      flags_.push_back({given, ""});
    }
  }

  void read_environment() {
    for (const Flag& flag : declared_) {
      const std::string variable = variable_for(flag.name);
      const char* value = std::getenv(variable.c_str());
      if (flag.has_no_variable || value == nullptr || *value == '\0' || !settled_.insert(flag.name).second) continue;
      if (flag.takes != Flag::Takes::Nothing) {
        flags_.push_back({{flag.name, value}, "$" + variable});
      } else if (is_on(variable, value)) {
        flags_.push_back({{flag.name, ""}, "$" + variable});
      }
    }
  }

  void read_flags_file() {
    const auto named = std::ranges::find_if(flags_, [](const auto& flag) { return flag.given.name == kFlagsFile; });
    if (named == flags_.end()) return;
    const std::string path = named->given.value;
    const std::string text = read_file(path, kMaxFileBytes);
    const std::vector<YamlNode> documents = parse_yaml(text, path);
    refuse_false_spaces_in_keys(documents, text, path);
    if (documents.empty()) return;
    if (documents.size() > 1 || !documents.front().is_map()) {
      fail_at(path, documents.back().line, "a file of flags is one map, with lines such as 'data: /var/lib/rota'");
    }
    for (const YamlNode& entry : documents.front().children) read_entry(path, entry);
  }

  std::vector<SourcedFlag> take() { return std::move(flags_); }

 private:
  static bool is_on(std::string_view variable, std::string_view value) {
    if (const std::optional<bool> on = parse_boolean(value)) return *on;
    throw UsageError(fmt::format("${} takes true or false, not '{}'", variable, value));
  }

  void read_entry(const std::string& path, const YamlNode& entry) {
    const auto flag = std::ranges::find(declared_, entry.key, &Flag::name);
    if (flag == declared_.end()) {
      std::vector<std::string> known;
      std::ranges::transform(declared_, std::back_inserter(known), &Flag::name);
      fail_at(path, entry.line,
              fmt::format("this command has no flag {}{}", in_quotes(entry.key), audit::suggestion(entry.key, known)));
    }
    if (entry.key == kFlagsFile) fail_at(path, entry.line, "a file of flags cannot name another");
    if (entry.is_null() || !settled_.insert(entry.key).second) return;
    const bool is_switch = flag->takes == Flag::Takes::Nothing;
    const bool is_list = flag->takes == Flag::Takes::Values && entry.is_list();
    for (const YamlNode& value : is_list ? std::span(entry.children) : std::span(&entry, 1)) {
      if (is_switch ? !value.boolean() : !value.is_scalar()) {
        fail_at(path, value.line, fmt::format("{} takes {}", entry.key, is_switch ? "true or false" : "one value"));
      }
      if (is_switch && !*value.boolean()) continue;
      flags_.push_back({{entry.key, is_switch ? "" : value.text}, fmt::format("{}:{}", path, value.line)});
    }
  }

  std::span<const Flag> declared_;
  std::set<std::string> settled_;  // By a source that outranks those still to be read. A switch can be settled as off.
  std::vector<SourcedFlag> flags_;
};

bool names_cluster(std::string_view flag) { return std::ranges::count(kKubectlFlags, flag) > 0; }
bool names_place(std::string_view flag) { return is_one_of(flag, {"data", "server"}); }

// The ways to a log exclude each other, so one that is typed overrides the others. To type "kubectl rota" is to choose
// the cluster. Otherwise a place goes first, since where Rota is installed says nothing of which daemon is meant.
void keep_one_way(std::vector<SourcedFlag>& flags) {
  const auto is_typed = [&](auto is_named) {
    return std::ranges::any_of(
        flags, [&](const SourcedFlag& flag) { return flag.source.empty() && is_named(flag.given.name); });
  };
  const auto drop = [&](auto is_named) {
    std::erase_if(flags, [&](const SourcedFlag& flag) { return !flag.source.empty() && is_named(flag.given.name); });
  };
  if (is_typed(names_place) || is_typed(names_cluster) || runs_as_kubectl_plugin()) drop(names_place);
  if (std::ranges::any_of(flags, [](const SourcedFlag& flag) { return names_place(flag.given.name); }))
    drop(names_cluster);
  if (is_typed([](std::string_view name) { return name == "data"; })) {
    drop([](std::string_view name) { return is_one_of(name, {"token-file", "ca-file"}); });
  }
}

}  // namespace

std::vector<SourcedFlag> complete_flags(std::span<const Flag> declared,
                                        std::span<const Arguments::Given> command_line) {
  FlagSet flags(declared);
  flags.read_command_line(command_line);
  flags.read_environment();
  flags.read_flags_file();
  std::vector<SourcedFlag> all = flags.take();
  if (std::ranges::count(declared, "server", &Flag::name) > 0) keep_one_way(all);
  return all;
}

}  // namespace rota
