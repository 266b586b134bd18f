#pragma once

#include <stdexcept>
#include <string_view>

#include "storage/bucket.h"

namespace rota {

// The message is fit to show as it is: it leaves out whatever may be a password.
class BadBucketUrl : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Whether it starts with "SCHEME://", whatever the scheme, or like that with a slash missing.
bool is_url(std::string_view text);

// Takes s3://BUCKET/PREFIX or file:///DIR, with no percent-decoding, and throws BadBucketUrl for anything else, or if
// the AWS_* variables cannot be right. It asks nothing of the store. The handles of one opener share their connections
// and credentials.
BucketOpener bucket_at(std::string_view url);

}  // namespace rota
