#pragma once

#include <string>
#include <string_view>

#include "replay/log/log_reader.h"
#include "storage/bucket.h"
#include "storage/log_view.h"
#include "tools/cli/command.h"

namespace rota {

// The name of a flag's value that is a data directory or a bucket.
inline constexpr const char* kDirectoryOrUrl = "DIR|URL";

// Throws UsageError unless the flag is the URL of a bucket, which lies outside the directory of --data.
BucketOpener bucket_in(const Arguments& arguments, std::string_view flag);

// The log in the data directory or bucket that the flag names.
LogView view_in(const Arguments& arguments, std::string_view flag);
inline LogReader reader_in(const Arguments& arguments, std::string_view flag) {
  return LogReader(std::make_shared<const LogView>(view_in(arguments, flag)));
}

}  // namespace rota
