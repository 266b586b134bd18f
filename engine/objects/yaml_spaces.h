#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/check.h"
#include "engine/objects/yaml.h"

// Characters that look like a space and are none to YAML. They come with text that is copied from a web page or a chat.
// Lines count from 1.

namespace rota {

bool is_indented_with_a_tab(std::string_view text, int line);

// A clause that names the first on that line, comments aside, and its cure.
std::optional<std::string> false_space_on(std::string_view text, int line);

// Likewise for one that has become part of a key, or else of a value of one line. Such YAML is valid.
std::optional<std::string> false_space_among(const std::vector<YamlNode>& documents, std::string_view text);

// For a file in which a key with one can only be a mistake, and might be passed over. Throws InputError.
void refuse_false_spaces_in_keys(const std::vector<YamlNode>& documents, std::string_view text, std::string_view name);

// What `read` makes of the documents. If it refuses them, its message also names a false space that they have.
template <typename Read>
auto naming_false_space(const std::vector<YamlNode>& documents, std::string_view text, Read read) {
  try {
    return read();
  } catch (const InputError& error) {
    if (const auto hint = false_space_among(documents, text)) throw InputError(error.what() + ("; " + *hint));
    throw;
  }
}

}  // namespace rota
