#include <cstdlib>

#include "tools/cli/listen_flag.h"
#include "tools/cli/log_place.h"
#include "tools/daemon/stop_signals.h"
#include "tools/daemon/viewer.h"

namespace rota {
namespace {

int view_log(const Arguments& arguments) {
  const StopSignals signals;
  // There is nothing to finish, and a long replay must not hold up Ctrl-C.
  const std::stop_callback end_at_once(signals.token(), [] { std::_Exit(0); });
  const std::string listen = listen_address(arguments);
  run_viewer(reader_in(arguments, "data"), listen);
}

Command describe_view() {
  return {.name = "view",
          .summary = "Serve the web page and REST on any log, without a cluster",
          .usage = "--data DIR|URL [--listen HOST:PORT]",
          .details =
              "The log may be a copy, an archive, a bucket, a simulation, a what-if, or that of a running daemon. Its\n"
              "end is the present. Nothing is written, and no command is taken. Ctrl-C ends it.\n\n"
              "Examples:\n"
              "  rota view --data /backup/rota\n"
              "  rota view --data s3://logs/rota --listen 127.0.0.1:9081",
          .flags = {{"data", kDirectoryOrUrl, "The data directory or bucket"}, listen_flag()},
          .run = view_log};
}

const CommandRegistration kViewCommand(describe_view);

}  // namespace
}  // namespace rota
