#include "tests/simulation/seeded/replicas/fleet.h"

#include <spdlog/spdlog.h>

#include <cstdlib>
#include <deque>

#include "engine/projector/codec.h"
#include "storage/shipped_log.h"
#include "tests/simulation/seeded/replicas/consumer.h"
#include "tests/simulation/seeded/replicas/faulty_bucket.h"
#include "tests/simulation/seeded/replicas/process.h"

namespace rota::replicas {
namespace {

using namespace std::chrono_literals;
namespace fs = std::filesystem;

// Less than the time between a holder's deadline and a successor's start.
constexpr Duration kLongestTick = 1s;
constexpr Duration kLongestRecovery = 2min;

// In memory if it can be, since every restore syncs.
class ScratchFolder {
 public:
  ScratchFolder() {
    std::string name = (fs::is_directory("/dev/shm") ? "/dev/shm" : fs::temp_directory_path()) / "rota-seed-XXXXXX";
    ROTA_CHECK(mkdtemp(name.data()) != nullptr, "cannot make " + name);
    path_ = name;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

struct Member {
  Machine machine;
  std::optional<Process> process;
  Monotonic::time_point down_until;
  bool loses_directory = false;
};

}  // namespace

class Fleet::Parts {
 public:
  Parts(std::uint64_t seed, World& world, Transcript* transcript, Tally* tally)
      : world_(world),
        transcript_(transcript),
        site_({.dice = Dice(~seed),
               .tally = tally,
               .tell = [this](const std::string& words) { tell(words); },
               .pass = [this](Duration span) { pass_inside_step(span); },
               .date = kVirtualStart}) {
    spdlog::set_level(spdlog::level::off);
    world_.stop();
    stage_.mildness = dice_.one_of<int>({1, 2, 4});
    members_.resize(dice_.one_in(3) ? 3 : 2);
    char name = 'A';
    for (Member& member : members_) {
      member.machine.name = name++;
      give_new_directory(member);
    }
  }

  void pass(Duration span) {
    const Monotonic::time_point until = stage_.now + span;
    do {
      tick(std::min(kLongestTick, std::chrono::ceil<Duration>(until - stage_.now)));
    } while (stage_.now < until);
  }

  void commit(const Frame& frame) { leader_->process->commit(frame); }

  void begin_faults() { stage_.is_stormy = true; }

  void kill_leader(bool loses_directory) {
    if (leader_ != nullptr) kill(*leader_, loses_directory);
  }

  void end_faults() {
    stage_.is_stormy = false;
    site_.bucket->land_due_uploads();
    const Monotonic::time_point until = stage_.now + kLongestRecovery;
    do {
      ROTA_CHECK(stage_.now < until, "the replicas do not converge once the faults have ended");
      tick(kLongestTick);
    } while (!is_converged());
  }

  void check_at_end() {
    end_faults();
    const std::string state = encode_snapshot(world_.state());
    ROTA_CHECK(encode_snapshot(site_.ledger.verify_bucket()) == state, "the bucket has another state than the leader");
    ROTA_CHECK(world_.state().seq == site_.ledger.highest(), "no Gap tells of the frames that were lost last");
    for (Member& member : members_) {
      ROTA_CHECK(encode_snapshot(member.process->state()) == state, member.machine.name + " ends in another state");
    }
    some_member().process->check_past();
    export_from_bucket();
    ROTA_CHECK(consumer_.last_row() == world_.state().seq, "the export does not reach the head");
    site_.ledger.require_all_kept();
  }

  bool has_had_gap() const { return has_had_gap_; }

 private:
  // A step would take a failure that comes through its request for the bucket's.
  void pass_inside_step(Duration span) {
    try {
      pass(span);
    } catch (const std::runtime_error& error) {
      fail_invariant(error.what());
    }
  }

  void tick(Duration span) {
    seat_leader();
    world_.advance(span);
    stage_.now += span;
    stage_.date += span;
    site_.bucket->land_due_uploads();
    if (stage_.is_stormy) strike();
    const auto first = static_cast<std::size_t>(dice_.between(0, 5));
    for (std::size_t turn = 0; turn < members_.size(); ++turn) step(members_[(first + turn) % members_.size()]);
    site_.ledger.look_at_bucket();
    if (stage_.is_stormy) use_log();
    seat_leader();
  }

  void seat_leader() {
    const auto leads = [](const Member& member) { return member.process && member.process->may_schedule(); };
    const auto found = std::ranges::find_if(members_, leads);
    if (found == members_.end()) return unseat_leader();
    const State& state = found->process->state();
    if (leader_ == &*found && state.seq == world_.state().seq) return;
    leader_ = &*found;
    has_had_gap_ |= state.gaps > 0;
    tell(fmt::format("{} schedules from {}", found->machine.name, state.seq));
    if (transcript_ != nullptr) transcript_->continue_from(state);
    world_.restart_on(state);
  }

  void unseat_leader() {
    if (std::exchange(leader_, nullptr) != nullptr) world_.stop();
  }

  void step(Member& member) {
    if (!member.process && stage_.now >= member.down_until) start(member, false);
    if (!member.process) return;
    member.process->step();
    const Process::Fate fate = member.process->fate();
    if (fate == Process::Fate::Lives) return;
    if (leader_ == &member) unseat_leader();
    member.process.reset();
    if (fate == Process::Fate::MustRestore) return start(member, true);
    member.down_until = stage_.now + dice_.up_to(dice_.one_in(2) ? 2s : 20s);
    if (!std::exchange(member.loses_directory, false)) return;
    site_.ledger.note_lost(member.machine.directory);
    give_new_directory(member);
  }

  void start(Member& member, bool must_restore) {
    member.process.emplace(site_, member.machine, fmt::format("{}_{}", member.machine.name, ++starts_), must_restore);
  }

  void give_new_directory(Member& member) {
    member.machine.directory = scratch_.path() / std::to_string(++directories_);
  }

  void strike() {
    // Most of what can go wrong needs a leader to go wrong.
    Member& member = leader_ != nullptr && dice_.one_in(2) ? *leader_ : some_member();
    if (stage_.strikes(40)) cut_off(&Machine::bucket_away_until, member, "the bucket");
    if (stage_.strikes(80)) cut_off(&Machine::api_server_away_until, member, "the API server");
    if (dice_.one_in(15)) {
      tell("a day passes");
      stage_.date += 25h;
    }
    if (!member.process) return;
    if (stage_.strikes(120)) kill(member, dice_.one_in(2));
    if (stage_.strikes(120)) member.process->freeze();
    if (dice_.one_in(100)) {
      tell(member.machine.name + " is told to stop");
      member.process->stop();
      member.loses_directory |= dice_.one_in(3);
    }
  }

  void cut_off(Monotonic::time_point Machine::* away_until, Member& member, std::string_view server) {
    const Duration span = dice_.up_to(25s);
    const bool is_for_all = dice_.one_in(2);
    tell(fmt::format("{} is away for {} from {}", server, format_duration(span),
                     is_for_all ? "all" : member.machine.name));
    for (Member& each : members_) {
      if (is_for_all || &each == &member) each.machine.*away_until = stage_.now + span;
    }
  }

  void kill(Member& member, bool loses_directory) {
    tell(member.machine.name + (loses_directory ? " is killed, with its disk" : " is killed"));
    member.process->kill();
    member.loses_directory |= loses_directory;
    seat_leader();
  }

  void use_log() {
    if (dice_.one_in(200)) site_.ledger.verify_bucket();
    if (dice_.one_in(40)) export_from_bucket();
    std::optional<Process>& process = some_member().process;
    if (!process) return;
    switch (dice_.between(0, 79)) {
      case 0:
        return process->check_past();
      case 1:
      case 2:
        return process->enforce_retention();
      case 3:
      case 4:
      case 5:
      case 6:
        return export_alone([&] { process->serve([this](const LogReader& log) { consumer_.resume_from(log); }); });
      default:
        return;
    }
  }

  // Its reader mostly stays open, and so meets keys that were freed since it listed them.
  void export_from_bucket() {
    export_alone([this] {
      try {
        if (auditor_ && !dice_.one_in(4)) {
          auditor_->refresh();
        } else if (auto log = open_shipped_log(std::make_shared<FaultyBucket>(*site_.bucket, stage_, to_bucket_))) {
          auditor_.emplace(std::make_shared<const LogView>(std::move(*log)));
        }
        if (auditor_) consumer_.resume_from(*auditor_);
      } catch (const BucketError&) {
        tell("the export breaks off");
      }
    });
  }

  void export_alone(const std::function<void()>& work) {
    if (std::exchange(is_exporting_, true)) return;
    work();
    is_exporting_ = false;
  }

  void delay_auditor() {
    if (stage_.strikes(30)) pass_inside_step(dice_.up_to(10s));
  }

  bool is_converged() const {
    return leader_ != nullptr && std::ranges::all_of(members_, [this](const Member& member) {
             const Machine& machine = member.machine;
             return stage_.now >= std::max(machine.bucket_away_until, machine.api_server_away_until) &&
                    member.process && member.process->is_level() && member.process->state().seq == world_.state().seq;
           });
  }

  Member& some_member() {
    return members_[static_cast<std::size_t>(dice_.between(0, static_cast<int>(members_.size()) - 1))];
  }

  void tell(const std::string& words) {
    if (transcript_ != nullptr) transcript_->add(world_.elapsed(), "replicas", words);
  }

  World& world_;
  Transcript* transcript_;
  ScratchFolder scratch_;
  Site site_;
  Stage& stage_ = site_.stage;
  Dice& dice_ = stage_.dice;
  std::deque<Member> members_;
  Member* leader_ = nullptr;  // Whose scheduler the world runs.
  int starts_ = 0;
  int directories_ = 0;
  bool has_had_gap_ = false;

  Consumer consumer_{stage_, site_.ledger};
  Route to_bucket_{[] { return false; }, [this] { delay_auditor(); }};
  std::optional<LogReader> auditor_;
  bool is_exporting_ = false;
};

Fleet::Fleet(std::uint64_t seed, World& world, Transcript* transcript, Tally* tally)
    : parts_(std::make_unique<Parts>(seed, world, transcript, tally)) {}

Fleet::~Fleet() = default;

void Fleet::pass(Duration span) { parts_->pass(span); }

void Fleet::commit(const Frame& frame) { parts_->commit(frame); }

void Fleet::begin_faults() { parts_->begin_faults(); }

void Fleet::kill_leader(bool loses_directory) { parts_->kill_leader(loses_directory); }

void Fleet::end_faults() { parts_->end_faults(); }

void Fleet::check_at_end() { parts_->check_at_end(); }

bool Fleet::has_had_gap() const { return parts_->has_had_gap(); }

}  // namespace rota::replicas
