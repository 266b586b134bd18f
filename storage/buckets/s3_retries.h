#pragma once

#include "storage/buckets/s3_connections.h"

namespace rota::buckets {

// Tries again, a few times and soon, after what tends to pass at once. Outlasting an outage is the caller's job, so a
// timeout is final.
Reply send_with_retries(Connections& connections, Request request, const std::stop_token& stop);

}  // namespace rota::buckets
