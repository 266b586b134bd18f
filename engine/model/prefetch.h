#pragma once

#include <cstddef>

namespace rota {

// Starts to load all of an object that is about to be used, so that its cache misses overlap.
// Were it named prefetch, argument-dependent lookup would put it in place of the one in Boost's hash tables.
template <typename T>
void prefetch_whole(const T& object) {
  constexpr std::size_t kCacheLine = 64;
  const char* const start = reinterpret_cast<const char*>(&object);
  for (std::size_t offset = 0; offset < sizeof(T); offset += kCacheLine) __builtin_prefetch(start + offset);
  __builtin_prefetch(start + sizeof(T) - 1);
}

}  // namespace rota
