#include "tools/daemon/daemon.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <random>

#include "engine/config/configuration_file.h"
#include "replay/replica/last_writer.h"
#include "replay/replica/restore.h"
#include "tools/daemon/front.h"
#include "tools/daemon/restoring.h"
#include "tools/daemon/succession.h"
#include "tools/kubernetes/server_probe.h"
#include "tools/simulator/own_logs.h"

namespace rota {
namespace {

constexpr const char* kOnlyObserving = "Rota runs with --observe: another scheduler decides, so it takes no commands";
constexpr const char* kCommandsAreOff =
    "Commands are off: start Rota with --require-tokens, or with --allow-commands on a loopback address";

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

// After a gap, sequence numbers are no count.
std::string extent_of(const State& state) {
  return state.gaps == 0 ? fmt::format("has {} events", state.seq) : fmt::format("ends at event {}", state.seq);
}

// The daemon on one history. It ends with a stop, or when the data directory's log has to be set aside.
class Life {
 public:
  // All that it is given must outlive it.
  Life(const DaemonOptions& options, std::optional<WatchedFiles>& queues, const File& lock, const std::stop_token& stop)
      : options_(options),
        lock_(lock),
        parts_{.options = options, .instance = host_name(), .queues = queues},
        ending_(stop) {
    if (options.lease_duration) parts_.lease.emplace(lease_options(), parts_.troubles);
    if (options.replica) parts_.replica.emplace(options.replica->open({})->url());
    parts_.statistics.leading = !parts_.lease;
    const auto* server = std::get_if<ApiServer>(&options.cluster);
    if (server != nullptr) probe_.emplace(*server, parts_.troubles);
    front_.emplace(FrontOptions{options.listen, options.tls_certificate_file, options.tls_key_file,
                                options.require_tokens ? server : nullptr},
                   api_options(), parts_.troubles);
  }

  const std::string& address() const { return front_->address(); }

  // Throws OtherHistory if the next life must restore the directory.
  void run(bool must_restore) {
    must_restore = must_restore || (options_.replica && needs_restore(directory_));
    if (must_restore && !await_restore(parts_, lock_, cluster_, *parts_.replica, ending_.token())) return;
    LogWriter& log = log_.emplace(options_.data, lock_);
    State state = log.recover();
    if (std::holds_alternative<ApiServer>(options_.cluster)) require_real_log(state, options_.data);
    log_line(Severity::Info, fmt::format("the log in {} {}", options_.data.string(), extent_of(state)));
    parts_.clock.never_before(state.time);

    Replica* const replica =
        options_.replica ? &replica_.emplace(log, options_.replica->open, *parts_.replica) : nullptr;
    front_->follow(log, replica, ending_);
    has_log_ = true;
    RetentionPolicy policy = options_.retention;
    if (replica != nullptr) policy.replicated = [replica] { return replica->kept_until(); };
    const Retention retention(log, std::move(policy));
    Succession succession(parts_, log, replica, cluster_, ending_);
    try {
      succession.run(std::move(state));
      ending_.rethrow_failure();
    } catch (const WrongCluster& error) {
      throw InputError(fmt::format("{}: {}", options_.data.string(), error.what()));
    } catch (const OtherHistory& error) {
      if (parts_.lease || !succession.has_led()) throw;
      // The two would set each other's logs aside without end.
      throw InputError(
          fmt::format("{}: another rota has written to it, and only --leader-elect lets two share one. The next start "
                      "sets this log aside",
                      error.what()));
    }
    log_line(Severity::Info, fmt::format("stopping at event {}", log.last_seq()));
  }

 private:
  LeaseOptions lease_options() const {
    std::random_device chance;
    const auto log = [this] {
      return LeasedLog{log_->id(), log_->last_seq(), replica_.has_value(),
                       replica_ ? last_writer(directory_) : std::nullopt};
    };
    return {.name_space = options_.loop.home_namespace,
            .name = options_.loop.scheduler_name,
            .identity = fmt::format("{}_{:08x}{:08x}", parts_.instance, chance(), chance()),
            .duration = *options_.lease_duration,
            .log = log};
  }

  ApiOptions api_options() {
    return {.data = options_.data,
            .is_ready = [this] { return (parts_.reconciled && parts_.may_schedule()) || is_following(); },
            .health = [this] { return health(); },
            .commands = options_.allows_commands && !options_.loop.observe ? &parts_.commands : nullptr,
            .why_commands_are_off = options_.loop.observe ? kOnlyObserving : kCommandsAreOff,
            .policy = &parts_.policy,
            .statistics = &parts_.statistics,
            .replica = parts_.replica ? &*parts_.replica : nullptr,
            .now = [this] { return parts_.clock.now(); }};
  }

  bool is_following() const {
    return has_log_ && replica_ && parts_.lease && parts_.lease->stands_by() && replica_->is_readable() &&
           replica_->has_seen_bucket() && parts_.replica->read().was_level;
  }

  std::vector<HealthFact> health() {
    if (probe_) probe_->ask();
    std::vector<HealthFact> facts{
        {"API server", "The API server answers, and accepts Rota's credentials", parts_.troubles.outage()}};
    if (parts_.replica) facts.push_back({"Replica", "The log and its replica are level", parts_.replica->fault()});
    return facts;
  }

  const DaemonOptions& options_;
  const File& lock_;
  DataDirectory directory_{options_.data};
  DaemonParts parts_;
  std::optional<LogWriter> log_;
  std::optional<Replica> replica_;
  std::atomic<bool> has_log_ = false;  // Until then, no other thread may look at those two.
  Ending ending_;
  ClusterCheck cluster_{parts_, ending_.token()};
  std::optional<ServerProbe> probe_;
  std::optional<Front> front_;
};

}  // namespace

void run_daemon(DaemonOptions options, const std::stop_token& stop) {
  std::optional<WatchedFiles> queues;
  if (!options.queues_file.empty()) {
    queues.emplace(std::vector{options.queues_file}, kMostConfigBytes);
    read_configuration_file(queues->texts().front(), options.queues_file);
  }
  // Before listening, so that a second daemon with the same flags is told about the directory and not the port.
  const File lock = DataDirectory(options.data).create_and_lock();
  if (std::holds_alternative<Script>(options.cluster)) {
    require_demo_log(DataDirectory(options.data), options.replica ? &options.replica->open : nullptr);
  }
  for (bool must_restore = false;; must_restore = true) {
    try {
      Life life(options, queues, lock, stop);
      options.listen = life.address();
      return life.run(must_restore);
    } catch (const OtherHistory& error) {
      if (stop.stop_requested()) return;
      log_line(Severity::Warning, fmt::format("{}; starting again from the replica", error.what()));
    }
  }
}

}  // namespace rota
