#include "tools/webhook/json_paths.h"

#include <boost/json/parse.hpp>

#include "engine/model/check.h"

namespace rota {

namespace json = boost::json;

json::value parse_json_object(std::string_view text) {
  json::parse_options options;
  // A CronJob's managedFields come close to the default of 32.
  options.max_depth = 200;
  boost::system::error_code error;
  json::value root = json::parse(text, error, {}, options);
  if (error) throw InputError("not valid JSON: " + error.message());
  if (!root.is_object()) throw InputError("not a JSON object");
  return root;
}

const json::value* value_at(const json::value& root, const std::string& pointer) {
  boost::system::error_code ignored;
  const json::value* found = root.find_pointer(pointer, ignored);
  return found == nullptr || found->is_null() ? nullptr : found;
}

std::string text_at(const json::value& root, const std::string& pointer) {
  const json::value* found = value_at(root, pointer);
  if (found == nullptr) return "";
  if (!found->is_string()) throw InputError((pointer.empty() ? "a value" : pointer) + " is no string");
  return std::string(found->get_string());
}

}  // namespace rota
