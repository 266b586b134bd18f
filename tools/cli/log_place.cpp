#include "tools/cli/log_place.h"

#include <fmt/core.h>

#include "storage/buckets/open_bucket.h"
#include "storage/shipped_log.h"

namespace rota {

BucketOpener bucket_in(const Arguments& arguments, std::string_view flag) {
  try {
    return bucket_at(arguments.text(flag));
  } catch (const BadBucketUrl& error) {
    throw UsageError(fmt::format("--{}: {}", flag, error.what()));
  }
}

LogView view_in(const Arguments& arguments, std::string_view flag) {
  if (!is_url(arguments.text(flag))) return LogView::open(DataDirectory(arguments.text(flag)));
  const std::shared_ptr<Bucket> bucket = bucket_in(arguments, flag)({});
  std::optional<LogView> shipped = open_shipped_log(bucket);
  if (!shipped) throw StorageError(bucket->url() + " holds no log");
  return std::move(*shipped);
}

}  // namespace rota
