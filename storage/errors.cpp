#include "storage/errors.h"

#include <fmt/core.h>

namespace rota {
namespace {

std::string_view advice_for(const std::filesystem::path& place) {
  const bool is_bucket = place.native().find("://") != std::string::npos;
  return is_bucket ? "Copy the best log that you have to a new prefix with 'rota backup'" : "See 'rota repair --help'";
}

}  // namespace

DamagedLog::DamagedLog(const std::filesystem::path& directory, std::uint64_t first_bad_seq, std::string_view cause)
    : StorageError(fmt::format("the log in {} is damaged at sequence number {}: {}. {}", directory.string(),
                               first_bad_seq, cause, advice_for(directory))),
      first_bad_seq_(first_bad_seq),
      cause_(std::string(cause)) {}

NewerLog::NewerLog(const std::filesystem::path& directory, std::string_view sign)
    : StorageError(fmt::format("the log in {} {}. That is not damage: use a newer rota", directory.string(), sign)),
      sign_(std::string(sign)) {}

}  // namespace rota
