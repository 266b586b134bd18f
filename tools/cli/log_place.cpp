#include "tools/cli/log_place.h"

#include <fmt/core.h>

#include "storage/buckets/open_bucket.h"
#include "storage/copy.h"
#include "storage/shipped_log.h"

namespace rota {

BucketOpener bucket_in(const Arguments& arguments, std::string_view flag) {
  try {
    BucketOpener open = bucket_at(arguments.text(flag));
    constexpr std::string_view kLocal = "file://";
    const std::string url = open({})->url();
    if (url.starts_with(kLocal) && arguments.has("data") && !is_url(arguments.text("data")) &&
        lies_in(DataDirectory(arguments.text("data")), url.substr(kLocal.size()))) {
      throw UsageError(fmt::format("--{} must lie outside the directory of --data", flag));
    }
    return open;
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
