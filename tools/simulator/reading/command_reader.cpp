#include "tools/simulator/reading/command_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <vector>

#include "engine/commands/request_check.h"
#include "engine/objects/text.h"

namespace rota::simulated {
namespace {

constexpr std::string_view kCommandKind = "Command";
constexpr std::string_view kCommandVersion = "rota/v1";
constexpr std::string_view kUnnamedOperator = "operator";

std::string_view subject_key(CommandKind kind) { return is_about_queue(kind) ? "queue" : "application"; }

std::vector<std::string_view> keys_of_command(CommandKind kind) {
  std::vector<std::string_view> keys{"command", subject_key(kind)};
  if (kind == CommandKind::Move) keys.emplace_back("to");
  if (kind == CommandKind::Pause || kind == CommandKind::Hold) keys.emplace_back("for");
  if (kind == CommandKind::Pause) keys.emplace_back("newOnly");
  keys.insert(keys.end(), {"reason", "user", "groups", "member"});
  return keys;
}

class CommandSpec {
 public:
  CommandSpec(const YamlNode& spec, const ManifestReader& reader) : spec_(spec), reader_(reader) {}

  CommandRequest read() const {
    const CommandKind kind = read_kind();
    const std::vector<std::string_view> keys = keys_of_command(kind);
    for (const YamlNode& entry : spec_.children) {
      if (std::ranges::count(keys, entry.key) > 0) continue;
      reader_.fail(entry, fmt::format("{} takes no {}; its keys are {}", spec_["command"].text, in_quotes(entry.key),
                                      fmt::join(keys, ", ")));
    }
    CommandRequest request{.kind = kind,
                           .subject = required(subject_key(kind)),
                           .destination = kind == CommandKind::Move ? required("to") : "",
                           .length = reader_.duration(spec_["for"]),
                           .new_only = reader_.flag(spec_["newOnly"]),
                           .reason = std::string(trimmed(text(spec_["reason"]))),
                           .caller = read_caller()};
    if (const std::string why = why_malformed(request); !why.empty()) reader_.fail(spec_, why);
    return request;
  }

 private:
  CommandKind read_kind() const {
    const std::string& name = required("command");
    if (const std::optional<CommandKind> kind = named_in_any_case<CommandKind>(name)) return *kind;
    const std::string known = lower_case(fmt::format("{}", fmt::join(kNames<CommandKind>, ", ")));
    reader_.fail(spec_["command"], fmt::format("command is one of {}, not {}", known, in_quotes(name)));
  }

  Caller read_caller() const {
    const bool is_member = reader_.flag(spec_["member"]);
    Caller caller{.user = is_member ? required("user") : text(spec_["user"]), .is_operator = !is_member};
    if (caller.user.empty()) caller.user = kUnnamedOperator;
    const YamlNode& groups = spec_["groups"];
    if (!groups.is_null() && !groups.is_list()) reader_.fail(groups, "groups takes a list, such as [etl, ml]");
    for (const YamlNode& group : groups.children) caller.groups.push_back(text(group));
    return caller;
  }

  const std::string& text(const YamlNode& node) const {
    if (!node.is_null() && !node.is_scalar()) {
      reader_.fail(node, fmt::format("{} must be text", node.key.empty() ? "a group" : node.key));
    }
    return node.text;
  }

  const std::string& required(std::string_view key) const {
    if (text(spec_[key]).empty()) reader_.fail(spec_, fmt::format("spec.{} is missing", key));
    return spec_[key].text;
  }

  const YamlNode& spec_;
  const ManifestReader& reader_;
};

}  // namespace

bool is_command(std::string_view kind, const YamlNode& document) {
  const std::string& version = document["apiVersion"].text;
  return version.starts_with("rota/") ||
         (equal_in_any_case(kind, kCommandKind) && version.find('.') == std::string::npos);
}

CommandRequest read_command(std::string_view kind, const YamlNode& document, const ManifestReader& reader) {
  const YamlNode& version = document["apiVersion"];
  if (kind != kCommandKind || (!version.is_null() && version.text != kCommandVersion)) {
    reader.fail(document, fmt::format("a command has apiVersion {} and kind {}", kCommandVersion, kCommandKind));
  }
  for (const YamlNode& entry : document.children) {
    if (is_one_of(entry.key, {"apiVersion", "kind", "metadata", "spec"})) continue;
    reader.fail(entry, fmt::format("a Command has only metadata and spec, and no {}", in_quotes(entry.key)));
  }
  // Misplaced, the time would silently be 0s.
  const YamlNode& metadata = document["metadata"];
  for (const YamlNode& entry : metadata.children) {
    if (is_one_of(entry.key, {"name", "generateName", "namespace", "labels"})) continue;
    if (entry.key == "annotations" && (entry.is_map() || entry.is_null())) continue;
    reader.fail(
        entry, fmt::format("{} is out of place; the time is metadata.annotations.{}", in_quotes(entry.key), kSubmitAt));
  }
  if (!document["spec"].is_map()) reader.fail(document, "the Command has no spec");
  return CommandSpec(document["spec"], reader).read();
}

}  // namespace rota::simulated
