#include "tools/daemon/viewer.h"

#include <fmt/core.h>

#include <array>
#include <thread>

#include "storage/bucket.h"
#include "storage/log_view.h"
#include "tools/daemon/front.h"
#include "tools/http/viewed_log.h"

namespace rota {
namespace {

constexpr Duration kViewerInterval = std::chrono::seconds(1);

}  // namespace

void run_viewer(LogReader log, const std::string& listen) {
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
  while (true) {
    std::this_thread::sleep_for(kViewerInterval);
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
