#pragma once

#include <ctime>
#include <string>

#include "storage/buckets/s3_connections.h"

namespace rota::buckets {

// The request's headers, with those that sign it by AWS's Signature Version 4. It must have keys and the header
// x-amz-content-sha256, and its URL must be percent_encoded(), with the parameters in the order of their names.
//
// libcurl can sign too, but 8.14 takes "%2B" in a query for a space, and S3 puts plus signs in its page tokens.
Headers signed_headers(const Request& request, const std::string& region, std::time_t now);

}  // namespace rota::buckets
