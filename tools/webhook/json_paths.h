#pragma once

#include <boost/json/value.hpp>
#include <string>
#include <string_view>

// Reading JSON by pointers such as "/metadata/name". Only for the sources of this folder.

namespace rota {

// Throws InputError unless the text is a JSON object.
boost::json::value parse_json_object(std::string_view text);

// Null if it is absent or null.
const boost::json::value* value_at(const boost::json::value& root, const std::string& pointer);

// Empty if it is absent. Throws InputError if it is no string.
std::string text_at(const boost::json::value& root, const std::string& pointer);

}  // namespace rota
