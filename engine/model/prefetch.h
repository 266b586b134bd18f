#pragma once

#include <cstddef>
#include <string_view>

namespace rota {

// Starts to load memory that is about to be used, so that cache misses overlap. The address may be null.
// Were any of these named prefetch, argument-dependent lookup would put it in place of the one in Boost's hash tables.
inline void prefetch_line(const void* address) {
  __builtin_prefetch(address);
  // g++ drops the calls of a function that has no other effect.
  asm volatile("");
}

template <typename T>
void prefetch_whole(const T& object) {
  constexpr std::size_t kCacheLine = 64;
  const char* const start = reinterpret_cast<const char*>(&object);
#pragma GCC unroll 32
  for (std::size_t offset = 0; offset < sizeof(T); offset += kCacheLine) prefetch_line(start + offset);
  prefetch_line(start + sizeof(T) - 1);
}

inline void prefetch_text(std::string_view text) {
  prefetch_line(text.data());
  prefetch_line(text.data() + text.size());
}

// The first entry of the id's bucket in an IdTable, which is mostly the id's own. Unlike find(), it waits for no entry.
template <typename Table>
void prefetch_entry(const Table& table, typename Table::key_type id) {
  if (table.empty()) return;
  const std::size_t bucket = table.bucket(id);
  if (const auto entry = table.begin(bucket); entry != table.end(bucket)) prefetch_whole(*entry);
}

}  // namespace rota
