#pragma once

#include <string>

#include "engine/model/check.h"
#include "tools/cli/command.h"
#include "tools/http/listen_address.h"

namespace rota {

inline Flag listen_flag() {
  return {"listen", "HOST:PORT", "Where to serve REST, metrics and the web page", "127.0.0.1:9080"};
}

// Throws UsageError.
inline std::string listen_address(const Arguments& arguments) {
  std::string address = arguments.text("listen");
  try {
    parse_listen_address(address);
  } catch (const InputError& error) {
    throw UsageError(std::string("--listen: ") + error.what());
  }
  return address;
}

}  // namespace rota
