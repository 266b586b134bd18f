#pragma once

#include <cstddef>
#include <string>

namespace rota {

// The whole file, which may be a pipe. Throws InputError, naming it, if it cannot be read or holds more than `limit`.
std::string read_file(const std::string& path, std::size_t limit);

}  // namespace rota
