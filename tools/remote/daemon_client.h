#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "replay/reports/reports.h"

namespace rota {

// A way to a daemon that has no address here. It vouches for who is at its far end.
class Tunnel {
 public:
  virtual ~Tunnel() = default;
  // Of its near end. Opens it if need be. Throws DaemonAway.
  virtual std::string url() = 0;
  // It may lead to a daemon that has gone, or that no longer leads.
  virtual void close() = 0;
};

struct RemoteDaemon {
  std::string url;                         // "https://HOST:PORT", with any path prefix that a proxy adds.
  std::function<std::string()> token;      // If set, it gives each request its bearer token.
  std::string ca_file;                     // Replaces the system's authorities, if there is one.
  std::chrono::seconds longest_silence{};  // Past it, a request is given up. Zero is for ever.
  std::shared_ptr<Tunnel> tunnel;          // With one, `url` is only what messages call the daemon.
  bool is_local = false;                   // No web proxy can reach it, and so none is asked.
  // Each is added to the message of its failure.
  std::string advice_if_absent;
  std::string advice_without_token = "give a token with --token-file";
};

// A failure that waiting may end: no connection, a broken or silent one, or a daemon that is starting or busy.
class DaemonAway : public InputError {
 public:
  explicit DaemonAway(const std::string& message, bool was_silent = false)
      : InputError(message), was_silent_(was_silent) {}
  bool was_silent() const { return was_silent_; }

 private:
  bool was_silent_;
};

// Asks a daemon for a report, and writes it as it arrives: in whole lines, but for one of over 64 MiB. It follows no
// redirect. Throws BadParameter for a malformed URL or token, FaultsFound as the report did, and InputError,
// with the daemon's own message if there is one, for any other failure. That may be a DaemonAway.
// A `manifest` is posted with the request.
void fetch_report(const RemoteDaemon& daemon, std::string_view route, const ReportParameters& parameters,
                  Output& output, std::string_view manifest = {});

// Posts `request` to the route of an operator's command, and returns the answer. Both are JSON. It throws likewise, and
// BadParameter if the daemon finds the request malformed.
std::string send_command(RemoteDaemon daemon, std::string_view command, const std::string& request);

}  // namespace rota
