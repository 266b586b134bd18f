#include "tools/daemon/presence.h"

#include <fcntl.h>
#include <spdlog/spdlog.h>

namespace rota {

std::optional<Time> last_presence(const DataDirectory& directory) {
  return parse_time(read_if_present(directory.presence()).value_or(""));
}

void note_presence(const DataDirectory& directory, Time now) {
  try {
    File(directory.presence(), O_WRONLY | O_CREAT).write_at_start(format_time(now));
  } catch (const StorageError& error) {
    spdlog::debug("{}", error.what());
  }
}

}  // namespace rota
