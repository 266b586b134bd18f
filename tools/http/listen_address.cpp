#include "tools/http/listen_address.h"

#include <fmt/core.h>

#include <charconv>

#include "engine/model/check.h"

namespace rota {

ListenAddress parse_listen_address(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  std::string_view host = text.substr(0, colon);
  const std::string_view port = colon == std::string_view::npos ? "" : text.substr(colon + 1);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);
  ListenAddress address{.host = std::string(host)};
  const auto [end, error] = std::from_chars(port.begin(), port.end(), address.port);
  if (error != std::errc() || end != port.end() || (!bracketed && host.find(':') != std::string_view::npos)) {
    throw InputError(fmt::format("\"{}\" is not an address such as 127.0.0.1:9080, [::1]:9080 or :9080", text));
  }
  return address;
}

}  // namespace rota
