#include "tests/simulation/seeded/replicas/process.h"

#include <fstream>

#include "engine/projector/apply.h"
#include "engine/projector/codec.h"
#include "replay/log/retention.h"
#include "replay/log/terms.h"
#include "replay/replica/last_writer.h"
#include "replay/replica/restore.h"
#include "storage/pieces.h"
#include "tests/harness/world.h"
#include "tests/simulation/seeded/replicas/faulty_bucket.h"
#include "tests/simulation/seeded/replicas/lease_client.h"

namespace rota::replicas {
namespace {

using namespace std::chrono_literals;

// Short, so that a seed has many terms.
constexpr Duration kLeaseDuration = 6s;
constexpr Duration kStopGrace = 4s;

class ApiServerAway : public std::exception {};

int count_set_aside(const DataDirectory& directory) {
  int count = 0;
  while (std::filesystem::exists(directory.root() / fmt::format("{}-{}", kSetAsideName, count + 1))) ++count;
  return count;
}

}  // namespace

Process::Process(Site& site, const Machine& machine, std::string identity, bool must_restore)
    : site_(site),
      machine_(machine),
      to_bucket_{[this] { return site_.stage.now < machine_.bucket_away_until; }, [this] { in_transit(); }},
      to_api_server_{[this] { return site_.stage.now < machine_.api_server_away_until; }, [this] { in_transit(); }},
      lease_(lease_options(std::move(identity)), troubles_),
      must_restore_(must_restore || needs_restore(directory_)) {}

LeaseOptions Process::lease_options(std::string identity) {
  return {.name_space = "home",
          .name = "rota",
          .identity = std::move(identity),
          .duration = kLeaseDuration,
          .log = [this] { return LeasedLog{log_->id(), log_->last_seq(), true, last_writer(directory_)}; },
          .now = [this] { return clock(); }};
}

BucketOpener Process::opener() {
  return [this](std::stop_token stop) {
    return std::make_shared<FaultyBucket>(*site_.bucket, site_.stage, to_bucket_, std::move(stop));
  };
}

void Process::step() {
  if (is_awake() && frame_in_flight_) commit_now(*std::exchange(frame_in_flight_, std::nullopt));
  const auto is_in_term = [this] {
    return (phase_ == Phase::Scheduling || phase_ == Phase::Finishing) && !term_.stop_requested();
  };
  const auto is_due = [this](Monotonic::time_point& due, Duration interval) {
    if (clock() < due) return false;
    due = clock() + interval;
    return true;
  };
  on(Main, [this] { step_main(); });
  on(Shipping, [&] {
    if (is_in_term() && !has_left_history_) ship();
  });
  on(Renewal, [&] {
    if (is_in_term() && is_due(renew_at_, kLeaseDuration / 6)) renew();
  });
  on(Upkeep, [&] {
    if (!is_in_term() || !is_due(keep_up_at_, 2s)) return;
    replica_->ship_caches(term_.get_token());
    replica_->tidy(site_.stage.date, term_.get_token());
  });
}

void Process::on(Thread thread, const std::function<void()>& work) {
  if (!is_awake() || is_busy_.at(thread)) return;
  is_busy_.at(thread) = true;
  try {
    work();
  } catch (const OtherHistory&) {
    tell("has left the bucket's history");
    if (holds_lease()) site_.stage.reach(RarePath::LeaderOutrun);
    has_left_history_ = true;
  } catch (const Killed&) {
    tell("dies in the middle of a step");
  }
  is_busy_.at(thread) = false;
}

void Process::in_transit() {
  Stage& stage = site_.stage;
  // A takeover is a few requests among thousands.
  const int rarity = phase_ == Phase::TakingOver || phase_ == Phase::Restoring ? 1 : 8;
  if (stage.strikes(400 * rarity)) kill();
  if (stage.strikes(200 * rarity)) freeze();
  if (phase_ == Phase::TakingOver && stage.strikes(20)) patience_.request_stop();
  if (stage.strikes(25 * rarity)) stage.pass(stage.dice.up_to(stage.dice.one_in(4) ? 10s : 1s));
  while (fate_ == Fate::Lives && !is_awake()) stage.pass(1s);
  if (fate_ == Fate::Killed) throw Killed();
}

void Process::freeze() {
  if (!is_awake()) return;
  const Duration span = site_.stage.dice.up_to(5 * kLeaseDuration);
  frozen_until_ = site_.stage.now + span;
  // As in a suspended machine, which wakes up sure of its Lease.
  const bool stops_clock = site_.stage.dice.one_in(2);
  if (stops_clock) clock_lag_ += span;
  tell(fmt::format("freezes for {}{}", format_duration(span), stops_clock ? ", and so does its clock" : ""));
}

bool Process::holds_lease() const { return lease_.is_held() && site_.lease_holder() == lease_.identity(); }

bool Process::may_schedule() const {
  return phase_ == Phase::Scheduling && is_awake() && !frame_in_flight_ && holds_lease();
}

bool Process::is_level() const {
  return (phase_ == Phase::StandingBy || may_schedule()) && is_awake() && !is_stopping_ && !has_left_history_ &&
         status_.read().trouble.empty() && status_.read().shipped == state_.seq;
}

void Process::step_main() {
  const bool has_ended = is_stopping_ || has_left_history_;
  switch (phase_) {
    case Phase::Restoring:
      return has_ended ? end() : restore();
    case Phase::StandingBy:
      return has_ended ? end() : stand_by();
    case Phase::Scheduling:
      if (!has_ended && lease_.is_held()) return;
      tell("stops scheduling");
      phase_ = Phase::Finishing;
      grace_ends_ = clock() + kStopGrace;
      return;
    case Phase::Finishing:
      return finish_term();
    case Phase::TakingOver:
    case Phase::Releasing:
      return;
  }
}

void Process::restore() {
  if (!must_restore_) return open_log();
  // The first id would be random, and with it every hash and compressed size.
  if (directory_.is_unused() && !site_.bucket->read_all(kIdentityKey)) {
    directory_.write_identity({make_log_id(machine_.name)});
  }
  const auto leased_log = [this] {
    LeaseClient client(site_.lease_server, site_.stage, to_api_server_);
    std::optional<std::string> id = lease_.named_log(client);
    if (!id) throw ApiServerAway();
    return std::move(*id);
  };
  const int set_aside = count_set_aside(directory_);
  const bool was_empty = needs_restore(directory_);
  try {
    restore_directory(directory_, lock_, opener()({}), {[](const std::string&) {}, leased_log});
  } catch (const BucketError&) {
    return;
  } catch (const ApiServerAway&) {
    return;
  }
  const bool has_set_aside = count_set_aside(directory_) > set_aside;
  if (has_set_aside) site_.stage.reach(RarePath::SetAside);
  if ((was_empty || has_set_aside) && std::filesystem::exists(directory_.base())) {
    site_.stage.reach(RarePath::RestoreFromSnapshot);
  }
  open_log();
}

void Process::open_log() {
  keep_all_snapshots();
  log_.emplace(directory_.root(), lock_, LogWriterOptions{.sync = false, .snapshot_interval = site_.snapshot_interval});
  state_ = log_->recover();
  replica_.emplace(*log_, opener(), status_, site_.pieces_per_merge);
  phase_ = Phase::StandingBy;
  tell(fmt::format("stands by at {}", state_.seq));
}

void Process::stand_by() {
  // It may have run out late in the last takeover, and is only for that one.
  patience_ = {};
  follow();
  bool has_caught_up = false;
  const auto prepare = [&] {
    phase_ = Phase::TakingOver;
    has_caught_up = follow() || follow();
    patience_ = {};
    return !is_stopping_;
  };
  LeaseClient client(site_.lease_server, site_.stage, to_api_server_);
  try {
    if (lease_.acquire(client, {prepare})) return take_over(has_caught_up);
  } catch (const OtherHistory&) {
    phase_ = Phase::StandingBy;
    throw;
  }
  phase_ = Phase::StandingBy;
}

bool Process::follow() {
  const Seq before = state_.seq;
  const Seq shown = site_.ledger.chain().empty() ? 0 : site_.ledger.chain().back();
  const bool has_all = replica_->follow(state_, patience_.get_token());
  require_cause_of_trouble();
  ROTA_CHECK(replica_->is_readable(), machine_.name + " cannot fold the bucket's log");
  ROTA_CHECK(!has_all || state_.seq >= shown, fmt::format("{} takes {} for the head", machine_.name, state_.seq));
  if (state_.seq != before) site_.ledger.require_shipped(state_.seq, machine_.name + " has followed to");
  snapshot_if_due();
  return has_all;
}

void Process::take_over(bool has_caught_up) {
  tell(fmt::format("takes the Lease at {}", state_.seq));
  const std::optional<Handover>& handover = site_.handover;
  if (handover && has_caught_up && site_.lease_server.writes == handover->lease_writes + 1) {
    ROTA_CHECK(state_.seq == handover->head && !lease_.owes_gap(), "a clean handover has a gap");
    site_.stage.reach(RarePath::CleanHandover);
  }
  if (lease_.owes_gap()) {
    in_transit();
    const Seq after = state_.seq;
    const Frame gap = record_gap(*log_, state_, lease_.term_start(), state_.time, "a takeover");
    site_.ledger.note_commit(after, gap, directory_.root(), holds_lease());
    lease_.gap_recorded();
    site_.stage.reach(RarePath::Gap);
  }
  in_transit();
  note_writer(directory_, lease_.identity());
  log_->claim();
  term_ = {};
  has_shipped_all_ = false;
  phase_ = Phase::Scheduling;
}

void Process::renew() {
  LeaseClient client(site_.lease_server, site_.stage, to_api_server_, 1);
  lease_.keep(client);
}

void Process::ship() {
  if (clock() >= lease_.expiry()) return;
  const bool is_last = phase_ == Phase::Finishing;
  const Seq head = state_.seq;
  if (status_.read().shipped != head) {
    // It may stall for long between that look at the Lease and its upload.
    if (site_.stage.strikes(40)) freeze();
    in_transit();
    if (site_.lease_holder() != lease_.identity()) site_.stage.reach(RarePath::UploadWithoutLease);
  }
  const bool has_shipped = replica_->ship(term_.get_token());
  require_cause_of_trouble();
  site_.ledger.require_shipped(status_.read().shipped, machine_.name + " claims to have shipped");
  if (!has_shipped) return;
  site_.ledger.require_shipped(head, machine_.name + " is level at");
  has_shipped_all_ = is_last;
}

void Process::finish_term() {
  const bool is_patient = clock() < grace_ends_ && clock() < lease_.expiry() && !has_left_history_;
  if (!has_shipped_all_ && is_patient) return;
  term_.request_stop();
  if (is_busy_[Shipping] || is_busy_[Renewal] || is_busy_[Upkeep]) return;
  if (has_left_history_) lease_.disown_log();
  if (is_stopping_ || has_left_history_) return end();
  state_ = log_->recover();
  phase_ = Phase::StandingBy;
}

void Process::end() {
  const bool is_clean = phase_ == Phase::Finishing && has_shipped_all_ && !has_left_history_ && holds_lease();
  phase_ = Phase::Releasing;
  const int writes = site_.lease_server.writes;
  LeaseClient client(site_.lease_server, site_.stage, to_api_server_);
  lease_.release(client);
  if (is_clean && site_.lease_server.writes == writes + 1 && site_.lease_holder().empty()) {
    site_.handover = {state_.seq, writes + 1};
  }
  if (log_) log_->snapshot(state_);
  fate_ = is_stopping_ ? Fate::Stopped : Fate::MustRestore;
  tell(fmt::format("ends at {}", state_.seq));
}

void Process::commit(const Frame& frame) {
  if (!site_.stage.strikes(200)) return commit_now(frame);
  frame_in_flight_ = frame;
  freeze();
  throw Halt();
}

void Process::commit_now(const Frame& frame) {
  site_.ledger.note_commit(state_.seq, frame, directory_.root(), holds_lease());
  if (site_.lease_holder() != lease_.identity()) site_.stage.reach(RarePath::CommitWithoutLease);
  log_->commit(frame);
  apply(state_, frame);
  snapshot_if_due();
}

void Process::snapshot_if_due() {
  keep_all_snapshots();
  log_->snapshot_if_due(state_);
}

// Snapshots get as much room as RocksDB's files take, which differs from run to run. A sparse file makes it ample.
void Process::keep_all_snapshots() const {
  const std::filesystem::path ballast = directory_.frames() / "ballast";
  if (std::filesystem::exists(ballast) || !std::ofstream(ballast)) return;
  std::filesystem::resize_file(ballast, std::uintmax_t{1} << 30U);
}

// A Replica takes damage for one more trouble that may pass.
void Process::require_cause_of_trouble() const {
  const std::string trouble = status_.read().trouble;
  // A slow step may hold a view from before retention's last pass. The next takes a new one.
  const bool is_outdated = trouble.find("retention has just dropped") != std::string::npos;
  ROTA_CHECK(trouble.empty() || trouble.ends_with(kByChance) || is_outdated, machine_.name + ' ' + trouble);
}

void Process::serve(const std::function<void(const LogReader&)>& work) {
  if (!replica_ || !replica_->has_seen_bucket()) return;
  on(Reader, [&] {
    try {
      work(replica_->with_history(log_->reader(), {}));
    } catch (const BucketError&) {
      tell("cannot answer without the bucket");
    }
  });
}

void Process::enforce_retention() {
  if (!replica_) return;
  on(Reader, [this] {
    const RetentionPolicy policy{.max_age = site_.stage.dice.up_to(10s),
                                 .replicated = [this] { return replica_->kept_until(); }};
    const Seq before = log_->reader().info().base_seq;
    const Seq base = Retention::enforce(*log_, policy, state_.time + 1s);
    if (base == before) return;
    site_.ledger.require_shipped(base, machine_.name + " has dropped the frames up to");
    site_.stage.reach(RarePath::RetentionDrops);
  });
}

void Process::check_past() {
  serve([this](const LogReader& log) {
    std::vector<Seq> points = site_.ledger.chain();
    // A standby may be in the middle of copying what is shipped.
    const Seq last = std::min(status_.read().shipped, log.info().last_seq);
    std::erase_if(points, [last](Seq seq) { return seq > last; });
    if (points.empty()) return;
    const Seq seq = site_.stage.dice.one_of(points);
    const std::string own = encode_snapshot(log.state_at(seq));
    ROTA_CHECK(own == encode_snapshot(site_.ledger.bucket_reader().state_at(seq)),
               fmt::format("{} has another state at {} than the bucket", machine_.name, seq));
    if (seq < log.view().base.seq) site_.stage.reach(RarePath::PastFromBucket);
  });
}

}  // namespace rota::replicas
