#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "storage/buckets/s3_connections.h"

// What S3 and its token service say in their replies.

namespace rota::buckets {

using Instant = std::chrono::sys_time<std::chrono::milliseconds>;

// Such as "2027-01-01T02:03:04.567Z".
std::optional<Instant> parse_instant(const char* text);

struct ServerError {
  // All are empty if the reply is not an error in AWS's form. They are the server's words, unfit to show as they are.
  std::string code;
  std::string message;
  std::string region;  // Where the bucket is.
};

ServerError error_in(const Reply& reply);

// One short line of ASCII, without any of the secrets or a longer piece of one.
std::string fit_to_show(std::string text, const std::vector<std::string>& secrets);

// Why a reply is not the one hoped for, fit to show.
std::string explain(const Reply& reply, const std::vector<std::string>& secrets);

}  // namespace rota::buckets
