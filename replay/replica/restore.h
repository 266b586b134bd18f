#pragma once

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>

#include "storage/bucket.h"
#include "storage/directory.h"

namespace rota {

// What a restore must ask of the cluster. Each may block or throw.
struct RestoreWitness {
  // Throws unless that is this cluster's UID.
  std::function<void(const std::string&)> require_cluster;
  // The id of the log that the Lease names. Empty if it names none.
  std::function<std::string()> leased_log;
  bool allows_new_history = false;
};

// There was a log, but the directory does not have it, and the bucket not yet or not all of it.
class LogMissing : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Whether a daemon cannot start on it without the bucket: it holds no events, or was being set aside.
bool needs_restore(const DataDirectory& directory);

// Makes the directory hold the bucket's log, from its newest snapshot on. Another history that it holds is set aside.
// If neither has a log, both get a new one. After a BucketError or LogMissing it may be tried again. Anything else that
// it throws is a refusal.
void restore_directory(const DataDirectory& directory, const File& lock, const std::shared_ptr<Bucket>& bucket,
                       const RestoreWitness& witness);

}  // namespace rota
