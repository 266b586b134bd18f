#include "tools/daemon/term.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <span>

#include "tools/daemon/demo_cluster.h"
#include "tools/daemon/live_settings.h"
#include "tools/daemon/presence.h"
#include "tools/kubernetes/routine.h"

namespace rota {
namespace {

// So the first pods of a large burst are bound while the rest are taken in.
constexpr std::size_t kInputsPerTurn = 2048;

bool is_for_daemon(const Effect& effect) {
  const auto* answer = std::get_if<CommandAnswered>(&effect.action);
  return std::holds_alternative<Notice>(effect.action) || (answer != nullptr && answer->number != kScriptedCommand);
}

}  // namespace

std::string DaemonParts::why_not_leading() const {
  if (may_schedule()) return reconciled ? "" : "Rota is not ready: it has not caught up with the cluster yet";
  const std::string leader = lease->other_holder();
  return "This is a standby, and only the leader takes commands" +
         (leader.empty() ? "" : fmt::format(": {} holds the Lease", leader));
}

Term::Term(DaemonParts& parts, State state, Time last_present, LogWriter& log, const std::stop_token& stop)
    : parts_(parts), log_(log), ending_(stop) {
  // The file must reach the engine before the lists do, or the ConfigMaps' queues would be in force for a turn.
  if (parts_.queues) watch_queues_file();
  connect(state);
  LoopOptions options = parts_.options.loop;
  options.last_present = last_present;
  loop_.emplace(std::move(state), std::move(options), pipeline_, static_cast<Cluster&>(*this));
  obey_settings();
  presence_.emplace(kShortestAbsence / 2, [this](const std::stop_token&) { return note_presence_if_ready(); }, ending_);
}

Term::~Term() { parts_.reconciled = false; }

void Term::run(const CommandDesk::AwaitShipped& await_shipped) {
  const CommandDesk::Shift shift(parts_.commands, [this] { inbox_.ring(); }, await_shipped);
  while (true) {
    Duration patience = parts_.clock.time_until(loop_->next_turn());
    if (parts_.lease) patience = std::min(patience, time_until(parts_.lease->deadline()));
    Mailbox<Input>::Batch batch = inbox_.take(patience, ending_.token());
    if (has_ended()) break;
    if (batch.items.empty()) turn_if_due({}, {});
    for (std::span<Input> rest = batch.items; !rest.empty() && !has_ended();) {
      const std::span<Input> inputs = rest.first(std::min(rest.size(), kInputsPerTurn));
      rest = rest.subspan(inputs.size());
      turn_if_due({std::move_iterator(inputs.begin()), std::move_iterator(inputs.end())}, batch.first_put);
    }
  }
  pipeline_.drain();
  presence_.reset();
  note_presence_if_ready();
  ending_.rethrow_failure();
}

bool Term::note_presence_if_ready() {
  const bool is_ready = parts_.reconciled && parts_.may_schedule();
  if (is_ready) note_presence(DataDirectory(parts_.options.data), parts_.clock.now());
  return is_ready;
}

void Term::turn_if_due(std::vector<Input> inputs, Monotonic::time_point first_put) {
  std::ranges::move(parts_.commands.collect(), std::back_inserter(inputs));
  if (inputs.empty() && parts_.clock.time_until(loop_->next_turn()) > Duration::zero()) return;
  const Monotonic::time_point started = Monotonic::now();
  if (std::ranges::any_of(inputs, [](const Input& input) { return std::holds_alternative<Observed>(input); })) {
    parts_.statistics.watch_lag.observe(started - first_put);
  }
  for (const Input& input : inputs) parts_.policy.note(input);
  loop_->turn(parts_.clock.now(), std::move(inputs));
  const bool ready = loop_->is_ready();
  // Commits overlap only the turns that follow at once. So a failed one is known before the daemon sleeps.
  if (ready != parts_.reconciled || parts_.clock.time_until(loop_->next_turn()) > Duration::zero()) pipeline_.drain();
  parts_.statistics.turn.observe(Monotonic::now() - started);
  obey_settings();
  if (parts_.reconciled.exchange(ready) || !ready) return;
  log_.claim();
  const State& state = loop_->state();
  spdlog::info("ready: {} {} nodes, with {} pods placed and {} waiting",
               parts_.options.loop.observe ? "observing" : "scheduling", state.nodes.size(), state.real_pods.holding(),
               state.real_pods.pending());
}

void Term::perform(std::vector<Effect> effects) {
  // Limits and the log's level count from the turn that accepts them.
  obey_settings();
  const spdlog::level::level_enum bind_level = real_cluster_ != nullptr ? spdlog::level::debug : spdlog::level::info;
  std::vector<std::string> binds =
      spdlog::should_log(bind_level) ? describe_binds(effects) : std::vector<std::string>();
  pipeline_.then([this, bind_level, binds = std::move(binds), effects = std::move(effects)]() mutable {
    for (const Effect& effect : effects) {
      if (const auto* notice = std::get_if<Notice>(&effect.action)) log_line(notice->severity, notice->text);
      if (const auto* answer = std::get_if<CommandAnswered>(&effect.action)) parts_.commands.hear(*answer);
    }
    for (const std::string& bind : binds) spdlog::log(bind_level, "{}", bind);
    std::erase_if(effects, is_for_daemon);
    if (!effects.empty() && !parts_.options.loop.observe) cluster_->perform(std::move(effects));
  });
}

std::vector<std::string> Term::describe_binds(const std::vector<Effect>& effects) const {
  std::vector<std::string> lines;
  for (const Effect& effect : effects) {
    const auto* bind = std::get_if<BindPod>(&effect.action);
    if (bind == nullptr) continue;
    const Pod* pod = loop_->state().find_pod(bind->pod.uid);
    const std::string queue = pod != nullptr && pod->app != nullptr && pod->app->queue != nullptr
                                  ? ", in the queue " + pod->app->queue->path()
                                  : "";
    lines.push_back(
        as_log_line(fmt::format("{}/{} goes to {}{}", bind->pod.name_space, bind->pod.name, bind->node, queue)));
  }
  return lines;
}

void Term::connect(const State& state) {
  const DaemonOptions& options = parts_.options;
  const auto on_failure = [this](std::exception_ptr failure) { ending_.fail(std::move(failure)); };
  if (const auto* script = std::get_if<Script>(&options.cluster)) {
    cluster_ = std::make_unique<DemoCluster>(*script, parts_.clock, inbox_, on_failure);
    return;
  }
  RealClusterOptions real{
      .home_namespace = options.loop.home_namespace,
      .reporter = {options.loop.scheduler_name, parts_.instance},
      .write_deadline = [this] { return parts_.lease ? parts_.lease->deadline() : Monotonic::time_point::max(); },
      .on_failure = on_failure};
  const auto deliver = [this](std::vector<Input> inputs) {
    const Urgency urgency = std::ranges::all_of(inputs, is_routine) ? Urgency::Routine : Urgency::Urgent;
    inbox_.put(std::move(inputs), urgency);
  };
  const Outlets outlets{deliver, parts_.troubles, parts_.statistics};
  auto cluster = std::make_unique<RealCluster>(std::get<ApiServer>(options.cluster), std::move(real), state, outlets);
  real_cluster_ = cluster.get();
  cluster_ = std::move(cluster);
}

void Term::watch_queues_file() {
  const auto deliver = [this](const WatchedFiles::Texts& texts) {
    std::vector<Input> inputs;
    inputs.emplace_back(QueuesFileRead{parts_.options.queues_file, texts.front(), parts_.queues->have_changed()});
    inbox_.put(std::move(inputs));
  };
  deliver(parts_.queues->texts());
  queues_watch_ = parts_.queues->watch(deliver, parts_.troubles);
}

void Term::obey_settings() {
  const Labels& keys = loop_->state().config->extra;
  if (settings_ == keys) return;
  settings_ = keys;
  pipeline_.drain();
  const LiveSettings settings = read_live_settings(keys);
  spdlog::set_level(settings.log_level);
  for (const std::string& warning : settings.warnings) log_line(Severity::Warning, warning);
  if (real_cluster_ != nullptr) real_cluster_->limit(settings.rate);
}

}  // namespace rota
