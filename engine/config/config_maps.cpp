#define ZLIB_CONST
#include <fmt/core.h>
#include <simdjson.h>
#include <zlib.h>

#include <array>
#include <memory>
#include <new>

#include "engine/config/configuration_reader.h"
#include "engine/model/check.h"
#include "engine/objects/base64.h"
#include "engine/objects/text.h"

namespace rota {
namespace {

// Takes what it unpacks from `allowance`.
std::string gunzip(const std::string& packed, std::size_t& allowance) {
  z_stream stream{};
  constexpr int kGzipOnly = 16;
  if (inflateInit2(&stream, MAX_WBITS + kGzipOnly) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> ending(&stream, inflateEnd);
  stream.next_in = reinterpret_cast<const Bytef*>(packed.data());
  stream.avail_in = packed.size();
  std::string text;
  std::array<char, 64 * 1024> block{};
  int result = Z_OK;
  while (result != Z_STREAM_END || stream.avail_in > 0) {
    // Archives that follow each other are one.
    if (result == Z_STREAM_END) inflateReset(&stream);
    stream.next_out = reinterpret_cast<Bytef*>(block.data());
    stream.avail_out = block.size();
    result = inflate(&stream, Z_NO_FLUSH);
    if (result != Z_OK && result != Z_STREAM_END) throw InputError("is not a whole gzip archive");
    text.append(block.data(), block.size() - stream.avail_out);
    if (text.size() > allowance) throw InputError(fmt::format("unpacks past the limit of {} bytes", kMostConfigBytes));
  }
  allowance -= text.size();
  return text;
}

Labels keys_of(const ConfigMapObject* map) {
  if (map == nullptr) return {};
  constexpr std::string_view kEnding = ".gz";
  std::vector<Label> unpacked;
  std::size_t allowance = kMostConfigBytes;
  for (const Label& entry : map->binary_data) {
    if (!entry.key.ends_with(kEnding)) continue;
    try {
      const std::optional<std::string> packed = base64_decode(entry.value);
      if (!packed) throw InputError("is not base64");
      unpacked.push_back({entry.key.substr(0, entry.key.size() - kEnding.size()), gunzip(*packed, allowance)});
      if (!simdjson::validate_utf8(unpacked.back().value)) throw InputError("does not hold UTF-8 text");
    } catch (const InputError& error) {
      throw InputError(fmt::format("ConfigMap {}: the key {} {}", map->meta.name, in_quotes(entry.key), error.what()));
    }
  }
  return map->data.merged_with(Labels(std::move(unpacked)));
}

}  // namespace

Labels merge_config_maps(const ConfigMapObject* defaults, const ConfigMapObject* configs) {
  return keys_of(defaults).merged_with(keys_of(configs));
}

}  // namespace rota
