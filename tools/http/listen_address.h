#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace rota {

struct ListenAddress {
  std::string host;  // Without brackets. Empty for every address.
  std::uint16_t port = 0;
};

// HOST:PORT, [IPV6]:PORT or :PORT. Throws InputError.
ListenAddress parse_listen_address(std::string_view text);

// Whether an address, or the name localhost, is this machine's alone. No name is looked up.
bool is_loopback_host(const std::string& host);

}  // namespace rota
