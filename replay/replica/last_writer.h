#pragma once

#include <optional>
#include <string>

#include "storage/directory.h"

// Who wrote the end of a data directory's log. A successor that finds the Lease's last holder named here has all that
// this holder committed, shipped or not.

namespace rota {

// The end came from the bucket, and more may have been committed elsewhere.
inline constexpr const char* kWrittenElsewhere = "";

// Unset in a directory that has never had a replica.
inline std::optional<std::string> last_writer(const DataDirectory& directory) {
  return read_if_present(directory.writer());
}

// Comes before that writer's first frame, other than its Gap.
inline void note_writer(const DataDirectory& directory, const std::string& writer) {
  if (last_writer(directory) != writer) replace_durably(directory.writer(), writer);
}

}  // namespace rota
