#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>
#include <thread>

#include "replay/log/log_writer.h"

namespace rota {

struct RetentionPolicy {
  std::optional<Duration> max_age;
  std::optional<std::uint64_t> max_bytes;  // Of the whole data directory.
  // Frames are copied to the data directory ARCHIVE/LOG-ID before they are dropped.
  std::filesystem::path archive;
  // If it is set, nothing is dropped past what it says a replica holds, and `archive` may be empty.
  std::function<Seq()> replicated;

  bool is_on() const { return max_age || max_bytes; }
};

// Keeps a log within a policy, on a thread of its own. A failure is logged and tried again, and drops nothing.
class Retention {
 public:
  // The writer must outlive it. Throws if the policy is on and its archive cannot be used.
  Retention(LogWriter& writer, RetentionPolicy policy);

  // One pass, on this thread. Returns the sequence number of the log's base afterwards.
  static Seq enforce(LogWriter& writer, const RetentionPolicy& policy, Time now, const std::stop_token& stop = {});

 private:
  std::jthread thread_;
};

}  // namespace rota
