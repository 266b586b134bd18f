#include "tools/daemon/viewer.h"

#include <fmt/core.h>

#include <array>
#include <condition_variable>

#include "storage/bucket.h"
#include "storage/log_view.h"
#include "tools/daemon/front.h"
#include "tools/http/viewed_log.h"

namespace rota {
namespace {

constexpr Duration kViewerInterval = std::chrono::seconds(1);

// False if a stop is requested.
bool rest(const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  return !std::condition_variable_any().wait_for(lock, stop, kViewerInterval, [&] { return stop.stop_requested(); });
}

}  // namespace

void run_viewer(LogReader log, const std::string& listen, const std::stop_token& stop) {
  log.view().require_known_head();
  const std::filesystem::path directory = log.view().directory.root();
  log_line(Severity::Info,
           fmt::format("reading the log in {}, up to event {}", log.view().name(), log.info().last_seq));
  ViewedLog viewed(std::move(log));
  TroubleLog troubles;
  Front front({.listen = listen},
              {.data = directory,
               .is_ready = [] { return true; },
               .why_commands_are_off = "This is rota view, which only reads a log: give commands to the daemon",
               .now = [&viewed] { return viewed.end(); }},
              troubles);
  const std::array listeners{front.show(viewed)};
  while (rest(stop)) {
    try {
      viewed.catch_up(listeners);
    } catch (const StorageError& error) {
      troubles.warn(fmt::format("later events are not shown: {}", error.what()));
    } catch (const BucketError& error) {
      troubles.warn(fmt::format("later events are not shown: {}", error.what()));
    }
  }
}

}  // namespace rota
