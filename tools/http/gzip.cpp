#include "tools/http/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <new>

#include "engine/objects/text.h"

namespace rota {

bool accepts_gzip(std::string accept_encoding) {
  constexpr std::string_view kWeighted = "gzip;q=";
  std::erase(accept_encoding, ' ');
  for (const std::string_view coding : split(accept_encoding, ',')) {
    if (coding == "gzip") return true;
    if (coding.starts_with(kWeighted))
      return coding.find_first_not_of("0.", kWeighted.size()) != std::string_view::npos;
  }
  return false;
}

std::string gzip(std::string_view text) {
  constexpr int kGzipWindow = 16 + MAX_WBITS;
  constexpr int kMemoryLevel = 8;
  z_stream stream{};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, kGzipWindow, kMemoryLevel, Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  stream.next_in = reinterpret_cast<const Bytef*>(text.data());
  stream.avail_in = static_cast<uInt>(text.size());
  std::string packed;
  std::array<char, 16 * 1024> piece{};
  for (int status = Z_OK; status == Z_OK;) {
    stream.next_out = reinterpret_cast<Bytef*>(piece.data());
    stream.avail_out = piece.size();
    status = deflate(&stream, Z_FINISH);
    packed.append(piece.data(), piece.size() - stream.avail_out);
  }
  deflateEnd(&stream);
  return packed;
}

}  // namespace rota
