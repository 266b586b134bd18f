#pragma once

#include <string>

#include "storage/bucket.h"
#include "storage/buckets/s3_settings.h"

namespace rota::buckets {

// The objects under `prefix` in an S3-compatible store. The prefix may be empty, and has no slash at either end.
BucketOpener s3_bucket(const std::string& bucket, const std::string& prefix, Settings settings);

}  // namespace rota::buckets
