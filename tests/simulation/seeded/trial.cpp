#include "tests/simulation/seeded/trial.h"

#include <fmt/core.h>

#include <set>

#include "engine/model/check.h"
#include "engine/projector/apply.h"
#include "engine/projector/codec.h"
#include "tests/harness/shorthand.h"
#include "tests/simulation/seeded/budget_checks.h"
#include "tests/simulation/seeded/command_checks.h"
#include "tests/simulation/seeded/commander.h"
#include "tests/simulation/seeded/device_checks.h"
#include "tests/simulation/seeded/estimate_checks.h"
#include "tests/simulation/seeded/group_checks.h"
#include "tests/simulation/seeded/group_workload.h"
#include "tests/simulation/seeded/oracle.h"
#include "tests/simulation/seeded/replicas/fleet.h"
#include "tests/simulation/seeded/workload.h"

namespace rota {
namespace {

using namespace std::chrono_literals;

// A day, a week and a month end while the workload plays.
constexpr Time kBeforeMidnight = std::chrono::sys_days(std::chrono::year(2026) / 6 / 1) - 80s;

// Deletes the Jobs and Deployments of a script, which would otherwise replace their pods.
Script deletions_of(Script script, std::string_view name_prefix = "") {
  std::erase_if(script.submissions, [name_prefix](const Submission& each) {
    return pod_of(each.manifest) == nullptr || std::holds_alternative<PodManifest>(each.manifest) ||
           !metadata_of(each.manifest).name.starts_with(name_prefix);
  });
  for (Submission& each : script.submissions) each.delete_at = each.submit_at = Duration::zero();
  return script;
}

class Trial {
 public:
  Trial(std::uint64_t seed, const TrialOptions& options)
      : options_(options),
        dice_(seed),
        has_{.races = options.faults && dice_.one_in(2),
             .groups = has_groups(seed),
             .devices = options.devices || has_devices(seed),
             .budgets = options.budgets || has_budgets(seed)},
        workload_(random_workload(dice_, has_)),
        script_(read_script_part({{"workload", from_shorthand(workload_)}}, "yunikorn", "yunikorn")),
        world_(script_, {.seed = seed,
                         .start = has_.budgets ? kBeforeMidnight : kVirtualStart,
                         .longest_run = 12h,
                         .allow_overcommit = has_.races || options.bucket}),
        estimate_checks_(seed) {
    if (options_.transcript != nullptr) options_.transcript->add_line(workload_);
    if (options_.bucket) fleet_.emplace(seed, world_, options_.transcript, options_.tally);
    if (has_.races && !options_.bucket) world_.connection().device_guard().excuse(DeviceGuard::Excuse::Foreign);
    if (has_.budgets && !options_.bucket) accountant_.emplace();
    if (has_commands(seed)) commander_.emplace(seed, world_, options_.transcript);
    world_.before_commit = [this](const Frame& frame) {
      maybe_crash("before a commit");
      if (fleet_) fleet_->commit(frame);
      follow_log();
    };
    world_.after_commit = [this](const Frame& frame) { observe(frame); };
    world_.on_effect = [this](const Action& action) { observe(action); };
    world_.connection().mishap_of = [this](const Action& action) { return mishap_of(action); };
    world_.connection().repeats = [this](const Observed&) { return stormy_ && dice_.one_in(30); };
    world_.connection().echo = [this] {
      return stormy_ && dice_.one_in(30) ? std::optional(Duration(dice_.one_in(2) ? 0 : 2000)) : std::nullopt;
    };
  }

  void run() {
    options_.faults ? storm() : pass(kWorkloadSpan + 30s);
    if (commander_) commander_->stop_giving();
    if (has_.budgets) repeat_last_reload();
    world_.cluster().play(deletions_of(script_, kChurning));
    world_.run();
    check_at_rest(world_);
    if (has_.devices && !has_.races && !fleet_) check_device_charges(world_);
    check_accounts();
    if (!options_.faults) restart_at_rest();
    if (commander_) lift_commands();

    tell("everything is deleted");
    world_.cluster().play(deletions_of(script_));
    while (delete_pods()) world_.run();
    world_.run();
    check_at_rest(world_);
    check_emptied(world_.state());
    if (fleet_) fleet_->check_at_end();
  }

 private:
  void pass(Duration span) { fleet_ ? fleet_->pass(span) : world_.run_for(span); }

  // A restore may have undone it, and then budgets would hold pods until their period ends.
  void repeat_last_reload() {
    const Submission* last = nullptr;
    for (const Submission& each : script_.submissions) {
      if (metadata_of(each.manifest).name == "yunikorn-configs") last = &each;
    }
    world_.cluster().submit(last->manifest);
  }

  void check_accounts() const {
    if (accountant_ && !world_.frames().empty()) accountant_->check(world_.state());
  }

  void lose_history() {
    history_is_whole_ = false;
    world_.connection().device_guard().excuse(DeviceGuard::Excuse::All);
  }

  void lift_commands() {
    tell("all is resumed and released");
    commander_->lift_all();
    world_.run();
    commander_->check_all_answered();
    for (const auto& [id, app] : world_.state().apps) {
      ROTA_CHECK(is_finished(app.state) || stop_on(app) == nullptr, app.spec->id + " stays stopped");
    }
    check_at_rest(world_);
  }

  // It decides nothing anew. Only what no timer keeps up may be brought up to date: the counts of nodes in a reason for
  // waiting, and a holder's plan.
  void restart_at_rest() {
    const auto holders = [this] {
      std::vector<std::tuple<PodId, Seq, Time>> all;
      for (const auto& [path, queue] : world_.state().queues) {
        if (queue.holder) all.emplace_back(queue.holder->pod, queue.holder->rank, queue.holder->promise);
      }
      return all;
    };
    const auto holders_before = holders();
    const std::size_t before = world_.frames().size();
    world_.restart();
    world_.run();
    ROTA_CHECK(holders() == holders_before, "a restart at rest changed a holder");
    for (std::size_t index = before; index < world_.frames().size(); ++index) {
      for (const Event& event : world_.frames()[index].events) {
        const auto* planned = std::get_if<ReservationSet>(&event);
        const bool replans = std::holds_alternative<HolderSet>(event) ||
                             (planned != nullptr && planned->kind == ReservationKind::Holder);
        ROTA_CHECK(replans || std::holds_alternative<WaitingSet>(event),
                   fmt::format("a restart at rest logged {}", event_name(event)));
      }
    }
  }

  void storm() {
    stormy_ = true;
    if (fleet_) fleet_->begin_faults();
    while (world_.elapsed() < kWorkloadSpan + 30s) {
      pass(dice_.up_to(15s));
      if (commander_) commander_->maybe_give(2);
      strike();
      if (has_.groups) strike_groups();
      if (has_.devices) strike_devices();
      check_accounts();
    }
    tell("the faults end");
    stormy_ = false;
    for (const Kind kind : kAllKinds) world_.connection().set_lag(kind, 0s);
    for (const Kind kind : absent_kinds_) world_.cluster().set_absence(kind, Absence::None);
    world_.cluster().delay_claim_controller(0s);
    if (fleet_) fleet_->end_faults();
    // A refused condition or nomination is not sent again until its cause changes, or the scheduler restarts.
    condition_was_refused_ ? world_.restart() : world_.connection().relist();
  }

  void strike() {
    FaultyConnection& connection = world_.connection();
    switch (dice_.between(0, has_.races ? 11 : 8)) {
      case 0:
        return go_down(false);
      case 1:
        tell("the watches fall silent");
        connection.mute();
        pass(dice_.up_to(20s));
        tell("relist");
        return connection.relist();
      case 2:
      case 3: {
        const Kind kind =
            dice_.one_of<Kind>({Kind::Pod, Kind::Pod, Kind::Node, Kind::Namespace, Kind::ConfigMap, Kind::Claim});
        const Duration lag = dice_.up_to(3s);
        tell(fmt::format("{} lags by {}", name_of(kind), format_duration(lag)));
        return connection.set_lag(kind, lag);
      }
      case 4: {
        const Duration offset = dice_.up_to(10min) - 5min;
        tell("the clock is off by " + format_duration(offset));
        return world_.set_clock_offset(offset);
      }
      case 5:
        return delete_some_pod([](const PodObject& /*pod*/) { return true; });
      case 9:
        return go_down(true);
      case 10:
        return restore();
      default:
        return;
    }
  }

  void strike_groups() {
    const Kind kind = dice_.one_of<Kind>({Kind::KubernetesGroup, Kind::PluginsGroup, Kind::VolcanoGroup, Kind::Job,
                                          Kind::JobSet, Kind::LeaderWorkerSet});
    switch (dice_.between(0, 5)) {
      case 0: {
        const Duration lag = dice_.up_to(10s);
        tell(fmt::format("{} lags by {}", name_of(kind), format_duration(lag)));
        return world_.connection().set_lag(kind, lag);
      }
      case 1: {
        const bool goes = absent_kinds_.insert(kind).second;
        if (!goes) absent_kinds_.erase(kind);
        tell(fmt::format("{} is {}", name_of(kind), goes ? "not served" : "served again"));
        return world_.cluster().set_absence(kind, goes ? Absence::NotServed : Absence::None);
      }
      case 2:
      case 3:
        return delete_some_pod([](const PodObject& pod) {
          return !pod.node_name.empty() && pod.meta.name.find(kTeam) != std::string::npos;
        });
      default:
        return;
    }
  }

  void strike_devices() {
    const Duration lag = dice_.up_to(5s);
    switch (dice_.between(0, 4)) {
      case 0: {
        const Kind kind =
            dice_.one_of<Kind>({Kind::ResourceClaim, Kind::ResourceClaim, Kind::ResourceSlice, Kind::DeviceClass});
        tell(fmt::format("{} lags by {}", name_of(kind), format_duration(lag)));
        return world_.connection().set_lag(kind, lag);
      }
      case 1:
        tell("the claim controller takes " + format_duration(lag));
        return world_.cluster().delay_claim_controller(lag);
      case 2: {
        const std::vector<Object> claims = world_.cluster().objects(Kind::ResourceClaim);
        if (claims.empty()) return;
        const Metadata meta = metadata_of(dice_.one_of(claims));
        tell("delete the claim " + meta.name);
        return world_.cluster().remove(Kind::ResourceClaim, meta.name_space, meta.name);
      }
      default:
        return;
    }
  }

  void go_down(bool loses_log) {
    if (fleet_) return fleet_->kill_leader(loses_log);
    tell("stop");
    world_.stop();
    world_.run_for(dice_.up_to(30s));
    if (dice_.one_in(3)) world_.connection().expire_history();
    tell(loses_log ? "restart without the log" : "restart");
    if (loses_log) lose_history();
    loses_log ? world_.restart_without_log() : world_.restart();
  }

  void restore() {
    tell("back up");
    world_.cluster().back_up();
    pass(dice_.up_to(20s));
    tell("restore");
    lose_history();
    world_.connection().restore();
  }

  void delete_some_pod(bool (*is_wanted)(const PodObject&)) {
    std::vector<Object> pods = world_.cluster().list(Kind::Pod).objects;
    std::erase_if(pods, [is_wanted](const Object& pod) { return !is_wanted(std::get<PodObject>(pod)); });
    if (pods.empty()) return;
    const Metadata meta = metadata_of(dice_.one_of(pods));
    tell("delete " + meta.name);
    if (dice_.one_in(2)) return world_.cluster().evict(meta.name_space, meta.name);
    world_.cluster().remove(Kind::Pod, meta.name_space, meta.name);
  }

  // Returns whether there were any.
  bool delete_pods() {
    const std::vector<Object> pods = world_.cluster().list(Kind::Pod).objects;
    for (const Object& pod : pods)
      world_.cluster().remove(Kind::Pod, metadata_of(pod).name_space, metadata_of(pod).name);
    return !pods.empty();
  }

  std::optional<Mishap> mishap_of(const Action& action) {
    const auto* bind = std::get_if<BindPod>(&action);
    const bool is_rebind = bind != nullptr && !binds_sent_.insert(bind->pod.uid).second;
    if (!stormy_ || !dice_.one_in(8)) return std::nullopt;
    const auto fault = static_cast<Fault>(dice_.between(0, kNames<Fault>.size() - 1));
    // A real server has a cause for a conflict. And refusing a bind while an earlier one may land is a race.
    if (fault == Fault::Conflict || (fault == Fault::Refuse && is_rebind && !has_.races)) return std::nullopt;
    condition_was_refused_ |= fault == Fault::Refuse && (std::holds_alternative<MarkUnscheduled>(action) ||
                                                         std::holds_alternative<NominateNode>(action));
    const Mishap mishap{fault, dice_.up_to(5s)};
    tell(fmt::format("{} {} {} ({})", name_of(fault), write_name(action), target_of(action),
                     format_duration(mishap.delay)));
    return mishap;
  }

  void maybe_crash(const char* when) {
    if (!stormy_ || !dice_.one_in(40)) return;
    tell(fmt::format("crash {}", when));
    throw Crash();
  }

  bool checks_events() const { return commander_ || has_.groups || has_.budgets; }

  // The two differ when the log was lost, or is another replica's.
  void follow_log() {
    if (!checks_events() || world_.state().seq == shadow_.seq) return;
    shadow_ = decode_snapshot(encode_snapshot(world_.state()));
    group_checks_.forget();
  }

  void check_events(const Frame& frame) {
    begin_frame(shadow_, frame.first_seq, frame.time);
    for (std::span<const Event> rest = frame.events; !rest.empty(); rest = rest.subspan(1)) {
      if (commander_) command_checks_.see(rest.front());
      if (has_.groups) group_checks_.check(rest);
      if (has_.budgets) check_against_budgets(shadow_, rest.front());
      apply(shadow_, rest.front());
    }
    group_checks_.end_frame();
    end_frame(shadow_, frame.pod_watch_version);
  }

  void observe(const Frame& frame) {
    if (options_.transcript != nullptr) options_.transcript->add(world_.elapsed(), frame);
    if (accountant_) accountant_->see(frame, world_.state());
    check_frame(world_.state(), frame);
    estimate_checks_.now_and_then(world_.state());
    if (checks_events()) check_events(frame);
    if (commander_) {
      commander_->note(frame);
      // Right behind a decision, a command finds its pods in states that last only an instant.
      commander_->maybe_give(5);
    }
    for (const Event& event : frame.events) {
      const auto* submitted = std::get_if<AppSubmitted>(&event);
      if (submitted == nullptr || !submitted->spec->id.starts_with("driven")) continue;
      const AppSpec& app = *submitted->spec;
      const bool is_first = driven_apps_.insert(app.id).second;
      const Pod* driver = world_.find_pod(app.id + "-z");
      const bool has_driver = driver != nullptr && is_live(driver->state) && driver->app->spec == submitted->spec;
      ROTA_CHECK(!(has_driver || (is_first && !options_.faults)) || app.originator_name == app.id + "-z",
                 app.id + " has the originator " + app.originator_name);
    }
    maybe_crash("after a commit");
  }

  void observe(const Action& action) {
    if (options_.transcript != nullptr) options_.transcript->add(world_.elapsed(), action);
    if (world_.state().seq == shadow_.seq) group_checks_.check(action);
    if (has_.devices && std::holds_alternative<BindPod>(action)) check_allocations(world_.cluster());
    const auto* notice = std::get_if<Notice>(&action);
    if (notice == nullptr || !notice->text.starts_with("YK_APP_SUMMARY")) return;
    ROTA_CHECK(notice->text.find("StartTime: 17") != std::string::npos, "no start time in " + notice->text);
    const bool may_repeat = !history_is_whole_ || (fleet_ && fleet_->has_had_gap());
    ROTA_CHECK(summaries_.insert(notice->text).second || may_repeat, "logged twice: " + notice->text);
  }

  void tell(const std::string& words) {
    if (options_.transcript != nullptr) options_.transcript->add(world_.elapsed(), "fault", words);
  }

  TrialOptions options_;
  Dice dice_;
  Features has_;
  std::string workload_;
  Script script_;
  World world_;
  std::optional<replicas::Fleet> fleet_;
  std::optional<Commander> commander_;
  std::optional<Accountant> accountant_;
  State shadow_;  // The fold of the log, one event at a time.
  CommandChecks command_checks_{shadow_};
  GroupChecks group_checks_{shadow_};
  EstimateChecks estimate_checks_;
  bool stormy_ = false;
  bool history_is_whole_ = true;
  bool condition_was_refused_ = false;
  std::set<Kind> absent_kinds_;
  std::set<std::string> binds_sent_;
  std::set<std::string> driven_apps_;
  std::set<std::string> summaries_;
};

}  // namespace

std::optional<std::string> run_trial(std::uint64_t seed, const TrialOptions& options) {
  try {
    Trial(seed, options).run();
    return std::nullopt;
  } catch (const std::exception& error) {
    return error.what();
  }
}

}  // namespace rota
