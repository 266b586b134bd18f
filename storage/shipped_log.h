#pragma once

#include <memory>
#include <optional>

#include "storage/bucket.h"
#include "storage/log_view.h"

namespace rota {

// The log in a bucket, up to its present head. Unset if the bucket holds none. It needs only the rights to read and
// list. Throws StorageError if it holds something else.
std::optional<LogView> open_shipped_log(const std::shared_ptr<Bucket>& bucket);

// For LogView::refreshed().
LogView with_later_pieces(LogView shipped);

// The same log, read through another handle on its bucket.
inline LogView through(std::shared_ptr<Bucket> bucket, LogView shipped) {
  shipped.bucket = std::move(bucket);
  return shipped;
}

}  // namespace rota
