#pragma once

#include <string>
#include <string_view>

namespace rota {

// `accept_encoding` is the header's value, in lower case.
bool accepts_gzip(std::string accept_encoding);

// Favours speed over size.
std::string gzip(std::string_view text);

}  // namespace rota
