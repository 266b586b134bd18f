#include "tools/simulator/own_logs.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/model/check.h"
#include "replay/log/log_reader.h"
#include "replay/replica/restore.h"
#include "storage/shipped_log.h"
#include "tools/simulator/parts/store.h"
#include "tools/simulator/simulated_cluster.h"

namespace rota {
namespace {

namespace fs = std::filesystem;

// The id is the one thing that a log has from its first moment, and in every copy.
constexpr std::string_view kEndOfDemoIds = "de30de30";

bool is_of_built_in_cluster(const State& state) { return state.scheduler.cluster_uid == simulated::kClusterUid; }

// Unlike is_unused(), it counts a log that was moved out of the way: its daemon will be back.
bool is_blank(const DataDirectory& directory) {
  const auto is_folder_of_logs = [](const fs::directory_entry& entry) {
    return entry.is_directory() && entry.path().filename() != "lost+found";
  };
  return directory.is_unused() && std::ranges::none_of(fs::directory_iterator(directory.root()), is_folder_of_logs);
}

bool is_of_demo(const DataDirectory& directory) {
  if (directory.read_identity().id.ends_with(kEndOfDemoIds)) return true;
  // Earlier releases marked no id. But only a daemon notes its presence, and before that it alone ran in real time.
  const bool is_of_daemon =
      fs::exists(directory.presence()) ||
      (directory.read_identity().format == 1 && LogReader(directory.root()).info().first_time > kVirtualStart);
  return is_of_daemon && is_of_built_in_cluster(LogReader(directory.root()).state_at(std::nullopt));
}

[[noreturn]] void refuse_to_demo(const std::string& place, std::string_view remedy) {
  throw InputError(fmt::format(
      "{0} already holds a log that no demo started; name {1}. 'rota view --data {0}' shows it", place, remedy));
}

}  // namespace

void require_no_log_in(const fs::path& directory) {
  const DataDirectory data(directory);
  if (!fs::is_directory(directory) || is_blank(data)) return;
  const bool holds_log = data.is_unused() || fs::exists(data.identity()) || fs::exists(data.frames());
  throw InputError(fmt::format("{} {}; name a new or empty directory", directory.string(),
                               holds_log ? "already holds a log" : "holds other files"));
}

File lock_for_new_log(const fs::path& directory) {
  require_no_log_in(directory);
  File lock = DataDirectory(directory).create_and_lock();
  // Another writer may have come and gone meanwhile.
  require_no_log_in(directory);
  return lock;
}

void require_demo_log(const DataDirectory& directory, const BucketOpener* replica) {
  if (directory.is_unused()) {
    require_no_log_in(directory.root());
  } else if (!is_of_demo(directory)) {
    refuse_to_demo(directory.root(), "a new or empty directory");
  }
  // A directory that has events takes none from another log's bucket.
  if (replica != nullptr && needs_restore(directory)) {
    const std::optional<LogView> shipped = open_shipped_log((*replica)({}));
    if (shipped && !shipped->id.ends_with(kEndOfDemoIds)) refuse_to_demo(shipped->name(), "an empty prefix");
  }
  if (!directory.is_unused()) return;
  directory.write_identity({make_log_id("").substr(kEndOfDemoIds.size()).append(kEndOfDemoIds)});
}

void require_real_log(const State& state, const fs::path& directory) {
  if (!is_of_built_in_cluster(state)) return;
  throw InputError(
      fmt::format("{} holds the log of a simulation or a demo, which is of another cluster; name a new or "
                  "empty directory",
                  directory.string()));
}

}  // namespace rota
