#pragma once

#include <stdexcept>
#include <string>

namespace rota {

// Throws if a benchmark could not do the work that it claims.
inline void require(bool condition, const std::string& failure) {
  if (!condition) throw std::runtime_error(failure);
}

}  // namespace rota
