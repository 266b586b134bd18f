#include "tools/http/whoami.h"

#include "engine/objects/json_writer.h"

namespace rota {
namespace {

std::string why_no_commands(const ApiOptions& options, const Rights& rights) {
  if (options.commands == nullptr) return options.why_commands_are_off;
  if (!rights.may_command()) return why_no_right_to_command(rights.caller);
  return options.commands->why_unavailable();
}

}  // namespace

std::string whoami_json(const ApiOptions& options, const Call& call) {
  const Rights& rights = call.rights();
  const std::string why_not = why_no_commands(options, rights);
  const std::string_view reach = rights.caller.is_operator ? "any" : "scope";
  return json_object([&](JsonWriter& json) {
    json.field("user", rights.caller.user).key("groups").array(rights.caller.groups);
    json.field("tokens", options.authorize != nullptr);
    json.field("reads", rights.reads_everything ? "everything" : rights.is_member ? "scope" : "nothing");
    json.field("commands", why_not.empty() ? reach : "none").field("whyNoCommands", why_not);
    json.key("subtrees").array(call.subtrees());
  });
}

}  // namespace rota
