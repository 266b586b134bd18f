#pragma once

#include <string>

#include "engine/objects/json_writer.h"

namespace rota {

// One array, whose items `fill(JsonWriter&)` writes.
template <typename Fill>
std::string json_array(Fill fill) {
  std::string text;
  JsonWriter json(text);
  fill(json.begin_array());
  json.end_array();
  return text;
}

}  // namespace rota
