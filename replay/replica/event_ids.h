#pragma once

#include <optional>
#include <string>

#include "storage/log_view.h"

// The file "event-ids" travels through the bucket, so that all replicas number REST's event records alike without
// counting from the log's start.

namespace rota {

class EventIdsShipper {
 public:
  // Uploads one version for each new snapshot, once the frames that it speaks of are shipped.
  void ship(const LogView& source, const LogView& shipped);

 private:
  std::uint64_t snapshot_ = 0;  // The newest that has had its version.
  std::optional<std::string> waiting_;
  std::uint64_t waiting_for_ = 0;
};

// The newest version, if the bucket has one.
void restore_event_ids(const LogView& shipped, const DataDirectory& directory);

}  // namespace rota
