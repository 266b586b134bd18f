#include <fmt/core.h>

#include "engine/objects/quantity.h"
#include "tools/cli/also_serve_flag.h"
#include "tools/cli/listen_flag.h"
#include "tools/cli/log_place.h"
#include "tools/daemon/daemon.h"
#include "tools/daemon/front.h"
#include "tools/daemon/stop_signals.h"
#include "tools/files/scratch_directory.h"
#include "tools/kubernetes/operator_log.h"

namespace rota {
namespace {

// Enough to keep every bind in flight busy, and few enough that an urgent pod waits a fraction of a second.
constexpr std::size_t kMostUnansweredBinds = 256;
// So that the page has charts to show within its first minute.
constexpr Duration kDemoHistoryInterval = std::chrono::seconds(2);

void check_combinations(const Arguments& arguments) {
  const auto exclude = [&](std::string_view flag, std::string_view other) {
    if (!arguments.has(flag) || !arguments.has(other)) return;
    throw UsageError(fmt::format("--{} cannot go with --{}", flag, other));
  };
  const auto require = [&](std::string_view flag, std::string_view other) {
    if (arguments.has(flag) && !arguments.has(other)) throw UsageError(fmt::format("--{} needs --{}", flag, other));
  };
  for (const char* flag : {"kubeconfig", "leader-elect", "observe", "require-tokens"}) exclude("demo", flag);
  exclude("observe", "leader-elect");
  require("tls-cert", "tls-key");
  require("tls-key", "tls-cert");
  for (const char* flag : {"new-history", "stop-grace"}) require(flag, "replica");
  if (!arguments.has("demo") && !arguments.operands().empty()) {
    throw UsageError(fmt::format("unexpected argument '{}': only --demo takes files", arguments.operands().front()));
  }
  for (const char* flag :
       {"data", "kubeconfig", "scheduler-name", "namespace", "queues", "tls-cert", "tls-key", "archive"}) {
    if (arguments.has(flag) && arguments.text(flag).empty()) throw UsageError(fmt::format("--{} is empty", flag));
  }
}

bool allows_commands(const Arguments& arguments) {
  const bool is_local = is_loopback(listen_address(arguments));
  if (!arguments.has("allow-commands")) return arguments.has("require-tokens") || (arguments.has("demo") && is_local);
  for (const char* flag : {"observe", "require-tokens"}) {
    if (arguments.has(flag)) log_line(Severity::Warning, fmt::format("--allow-commands is ignored with --{}", flag));
  }
  if (is_local || arguments.has("require-tokens")) return true;
  throw UsageError(fmt::format(
      "--allow-commands needs --listen on a loopback address, not {}: beyond it, commands take --require-tokens",
      arguments.text("listen")));
}

std::optional<Duration> lease_duration(const Arguments& arguments) {
  const Duration duration = arguments.duration("lease-duration");
  if (duration < std::chrono::seconds(1) || duration > std::chrono::hours(24)) {
    throw UsageError("--lease-duration must be from 1s to 24h");
  }
  if (arguments.has("leader-elect")) return duration;
  if (arguments.has("lease-duration"))
    log_line(Severity::Warning, "--lease-duration is ignored without --leader-elect");
  return std::nullopt;
}

RetentionPolicy retention(const Arguments& arguments) {
  RetentionPolicy policy;
  if (arguments.has("retain-age")) policy.max_age = arguments.positive_duration("retain-age");
  if (arguments.has("retain-size")) {
    const std::string text = arguments.text("retain-size");
    const std::int64_t bytes = parse_quantity(text).value_or(0);
    // A lower-case m is a thousandth to Kubernetes, and never what someone means by a size.
    if (bytes <= 0 || text.ends_with('m')) {
      throw UsageError(fmt::format("--retain-size takes a size such as 500M or 10Gi, not '{}'", text));
    }
    policy.max_bytes = bytes;
  }
  if (policy.is_on() != arguments.has("archive") && !(policy.is_on() && arguments.has("replica"))) {
    throw UsageError("--archive goes together with --retain-age or --retain-size, which need it or --replica");
  }
  if (arguments.has("archive")) policy.archive = arguments.text("archive");
  return policy;
}

std::optional<ReplicaOptions> replica(const Arguments& arguments) {
  if (!arguments.has("replica")) return std::nullopt;
  return ReplicaOptions{bucket_in(arguments, "replica"), arguments.has("new-history"),
                        arguments.duration("stop-grace")};
}

Script demo(const Arguments& arguments) {
  const std::string name = arguments.text("scheduler-name");
  const std::vector<std::string>& files = arguments.operands();
  const std::string home = arguments.text("namespace");
  Script script = files.empty() ? demo_script(name, home)
                                : read_script(load_manifest_files(files), name, home, also_served_in(arguments));
  for (const std::string& note : script.notes) log_line(Severity::Info, note);
  log_line(Severity::Info, "this is a demo on a simulated cluster; Ctrl-C ends it");
  return script;
}

ApiServer api_server(const Arguments& arguments) {
  if (arguments.has("kubeconfig")) return ApiServer(read_kubeconfig(arguments.text("kubeconfig")));
  if (std::optional<Endpoint> own = in_cluster_endpoint()) return ApiServer(std::move(*own));
  throw UsageError("there is no cluster to schedule: give --kubeconfig FILE or --demo, or run this in a pod");
}

int serve(const Arguments& arguments) {
  const StopSignals signals;
  check_combinations(arguments);
  DaemonOptions options{.data = arguments.has("demo") ? arguments.text_if_given("data") : arguments.text("data"),
                        .loop = {.scheduler_name = arguments.text("scheduler-name"),
                                 .also_served = also_served_in(arguments),
                                 .home_namespace = arguments.text("namespace"),
                                 .completing_timeout = arguments.duration("completing-timeout"),
                                 .history_interval = arguments.positive_duration("history-interval"),
                                 .observe = arguments.has("observe"),
                                 .max_unanswered_binds = kMostUnansweredBinds},
                        .queues_file = arguments.text_if_given("queues"),
                        .retention = retention(arguments),
                        .replica = replica(arguments),
                        .listen = listen_address(arguments),
                        .tls_certificate_file = arguments.text_if_given("tls-cert"),
                        .tls_key_file = arguments.text_if_given("tls-key"),
                        .allows_commands = allows_commands(arguments),
                        .require_tokens = arguments.has("require-tokens"),
                        .lease_duration = lease_duration(arguments)};
  if (arguments.has("demo")) {
    options.cluster = demo(arguments);
    const bool is_built_in = arguments.operands().empty();
    if (is_built_in && !arguments.has("history-interval")) options.loop.history_interval = kDemoHistoryInterval;
  } else {
    options.cluster = api_server(arguments);
  }
  std::optional<ScratchDirectory> scratch;
  if (options.data.empty()) options.data = scratch.emplace().path();
  run_daemon(std::move(options), signals.token());
  return 0;
}

Command describe_serve() {
  constexpr Flag::Takes kSwitch = Flag::Takes::Nothing;
  return {
      .name = "serve",
      .summary = "Schedule a Kubernetes cluster, and serve REST, metrics and the web page",
      .usage = "--data DIR [--kubeconfig FILE] [FLAGS]\n       rota serve --demo [FILE...] [FLAGS]",
      .details =
          "In a pod it uses that pod's service account. It never reads ~/.kube/config or $KUBECONFIG unasked.\n"
          "SIGTERM and SIGINT stop it cleanly.\n\n"
          "Examples:\n"
          "  rota serve --demo\n"
          "  rota serve --data /var/lib/rota --kubeconfig cluster.kubeconfig",
      .flags = {{"data", "DIR", "The data directory, which is created if need be"},
                {"kubeconfig", "FILE", "Schedule the cluster of this file's current context"},
                {"demo", "", "Play the manifests in FILE, or built-in ones, on a simulated cluster", "", kSwitch},
                listen_flag(),
                {"scheduler-name", "NAME", "The spec.schedulerName to serve", "yunikorn"},
                also_serve_flag(),
                {"namespace", "NAME", "Where the Lease and the ConfigMaps are", "yunikorn"},
                {"queues", "FILE", "Take the queues from this file, not the ConfigMaps, and follow its changes"},
                {"completing-timeout", "D", "From Completing to Completed", "30s"},
                {"history-interval", "D", "The width of a history bucket; 2s for the built-in demo", "1m"},
                {"leader-elect", "", "Schedule only while holding the Lease that is named like the scheduler", "",
                 kSwitch},
                {"lease-duration", "D", "How long a standby waits for a leader that has gone silent", "15s"},
                {"observe", "", "Record what another scheduler does, and write nothing to the cluster", "", kSwitch},
                {"replica", "URL",
                 "Ship the log to s3://BUCKET/PREFIX or file:///DIR, follow it there, and restore from it"},
                {"new-history", "",
                 "Start a new log if the directory and the replica are empty, though the Lease names one", "", kSwitch},
                {"stop-grace", "D", "How long a clean stop tries to ship what the replica lacks", "10s"},
                {"retain-age", "D", "Leave events older than this to the archive or replica"},
                {"retain-size", "SIZE", "Leave them the oldest events, to keep the directory this small"},
                {"archive", "DIR", "Where retention copies events before it drops them"},
                {"tls-cert", "FILE", "Serve HTTPS with this PEM certificate chain, and follow its changes"},
                {"tls-key", "FILE", "The certificate's PEM key"},
                {"require-tokens", "", "Demand a bearer token that the cluster allows to use the path", "", kSwitch},
                {"allow-commands", "",
                 "Take commands from anyone on this machine, without tokens. Needs a loopback address", "", kSwitch}},
      .takes_operands = true,
      .run = serve};
}

const CommandRegistration kServe(describe_serve);

}  // namespace
}  // namespace rota
