#include "engine/objects/names.h"

#include "engine/objects/text.h"

namespace rota {
namespace {

bool is_identifier(std::string_view name, std::string_view others) {
  return !name.empty() && (is_letter(name.front()) || name.front() == '_') && is_made_of(name, others);
}

std::string_view without_dollar(std::string_view name) {
  return name.substr(0, name.size() - (name.ends_with('$') ? 1 : 0));
}

}  // namespace

bool is_queue_name(std::string_view name) { return !name.empty() && name.size() <= 64 && is_made_of(name, "_:#/@-"); }

bool is_user_name(std::string_view name) { return is_identifier(without_dollar(name), ":#/_.@-"); }

bool is_group_name(std::string_view name) { return is_identifier(name, ":_.-"); }

bool is_acl_user_name(std::string_view name) { return is_identifier(without_dollar(name), "_.@-"); }

bool is_acl_group_name(std::string_view name) { return is_identifier(name, "_-"); }

bool is_label_value(std::string_view value) {
  return value.empty() || (value.size() <= 63 && is_made_of(value, "-_.") && is_made_of(value.substr(0, 1), "") &&
                           is_made_of(value.substr(value.size() - 1), ""));
}

bool is_end_reason(std::string_view reason) {
  return !reason.empty() && reason.size() <= 64 && is_letter(reason.front()) && is_made_of(reason, "_./-");
}

}  // namespace rota
