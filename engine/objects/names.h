#pragma once

#include <string_view>

// Which names are legal.

namespace rota {

// 1 to 64 of letters, digits and `_:#/@-`.
bool is_queue_name(std::string_view name);

constexpr bool starts_at_root(std::string_view path) { return path == "root" || path.starts_with("root."); }

// A letter or `_`, then letters, digits and `:#/_.@-`, and perhaps a final `$`.
bool is_user_name(std::string_view name);
// A letter or `_`, then letters, digits and `:_.-`.
bool is_group_name(std::string_view name);

// An ACL takes fewer: users with only `_.@-`, and groups with only `_-`.
bool is_acl_user_name(std::string_view name);
bool is_acl_group_name(std::string_view name);

// Kubernetes' rule, which the empty value meets.
bool is_label_value(std::string_view value);

// A letter, then up to 63 of letters, digits and `_./-`, as in "OutOfnvidia.com/gpu". So it is no sentence.
bool is_end_reason(std::string_view reason);

}  // namespace rota
