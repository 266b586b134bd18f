#include "tools/http/listen_address.h"

#include <arpa/inet.h>
#include <fmt/core.h>

#include "engine/model/check.h"
#include "engine/objects/text.h"

namespace rota {

ListenAddress parse_listen_address(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  std::string_view host = text.substr(0, colon);
  const std::string_view port = colon == std::string_view::npos ? "" : text.substr(colon + 1);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);
  const auto number = parse_integer<std::uint16_t>(port);
  if (!number || (!bracketed && host.find(':') != std::string_view::npos)) {
    throw InputError(fmt::format("\"{}\" is not an address such as 127.0.0.1:9080, [::1]:9080 or :9080", text));
  }
  return {std::string(host), *number};
}

bool is_loopback_host(const std::string& host) {
  in_addr number{};
  if (inet_pton(AF_INET, host.c_str(), &number) == 1) return ntohl(number.s_addr) >> 24U == IN_LOOPBACKNET;
  return equal_in_any_case(host, "localhost") || host == "::1";
}

}  // namespace rota
