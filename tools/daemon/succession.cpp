#include "tools/daemon/succession.h"

#include <fmt/core.h>

#include "replay/log/terms.h"
#include "replay/replica/last_writer.h"
#include "tools/daemon/presence.h"

namespace rota {
namespace {

// How long a successor waits for a bucket that gives it nothing. Starting behind the bucket costs the whole term's
// history, and waiting costs scheduling.
constexpr Duration kCatchUpPatience = std::chrono::seconds(2);

}  // namespace

void Succession::run(State state) {
  const bool needs_check = parts_.lease || replica_ != nullptr;
  if (needs_check && !cluster_.require(state.scheduler.cluster_uid, directory_.root())) return;
  while (await_turn(state)) {
    lead(std::move(state));
    if (ending_.has_come()) break;
    log_line(Severity::Warning, "lost the Lease: no more writes are sent, and this replica stands by");
    state = log_.recover();
  }
  if (parts_.lease) parts_.lease->release(*client({}));
}

bool Succession::await_turn(State& state) {
  std::optional<Rounds> following;
  const auto follow = [&] {
    if (replica_ == nullptr || following) return;
    following.emplace(
        kReplicaInterval, [&](const std::stop_token& stop) { return replica_->follow(state, stop); }, ending_);
  };
  follow();
  const auto is_prepared = [&] { return prepare(following, state); };
  if (!parts_.lease) {
    if (is_prepared() || ending_.has_come()) return !ending_.has_come();
    throw InputError(parts_.replica->read().trouble);
  }
  return parts_.lease->acquire(*client(ending_.token()), {is_prepared, follow});
}

// Gets what it can from the bucket, and then has the state to itself.
bool Succession::prepare(std::optional<Rounds>& following, State& state) {
  if (!following) return true;
  Seq reached = log_.last_seq();
  Monotonic::time_point until = Monotonic::now() + kCatchUpPatience;
  following->hurry([&] {
    if (std::exchange(reached, log_.last_seq()) != reached) until = Monotonic::now() + kCatchUpPatience;
    return Monotonic::now() < until && !ending_.has_come();
  });
  following.reset();
  return replica_->is_readable() && !ending_.has_come() &&
         cluster_.require(state.scheduler.cluster_uid, parts_.replica->url());
}

void Succession::lead(State state) {
  has_led_ = true;
  parts_.statistics.leading = true;
  parts_.clock.never_before(state.time);
  std::jthread keeper;
  if (parts_.lease) {
    log_line(Severity::Info, "holding the Lease");
    keeper = std::jthread([this](const std::stop_token& done) { parts_.lease->keep(*client(done)); });
  }
  const Time present = last_present(state);
  const bool has_gap = record_gap_if_owed(state, present);
  if (replica_ == nullptr) {
    Term(parts_, std::move(state), present, log_, ending_.token()).run();
  } else {
    ShippingThreads shipping(*replica_, [this] { return may_ship(); }, ending_);
    // Without a Lease, only the bucket can tell the next successor which numbers this term uses.
    if (has_gap && !parts_.lease && !shipping.await_shipped([this] { return !ending_.has_come(); })) return;
    note_writer(directory_, parts_.lease ? parts_.lease->identity() : parts_.instance);
    Term(parts_, std::move(state), present, log_, ending_.token())
        .run(std::bind_front(&ShippingThreads::await_shipped, &shipping));
    finish_shipping(shipping);
  }
  parts_.statistics.leading = !parts_.lease;
}

// Up to then the log lacks nothing.
Time Succession::last_present(const State& state) {
  const Time renewed = parts_.lease ? parts_.lease->log_whole_until() : Time();
  const Time latest = std::max({state.time, renewed, last_presence(directory_).value_or(Time())});
  return std::min(latest, parts_.clock.now());
}

bool Succession::record_gap_if_owed(State& state, Time last_present) {
  std::optional<Lease>& lease = parts_.lease;
  if (lease ? !lease->owes_gap() : last_writer(directory_) != kWrittenElsewhere || replica_ == nullptr) return false;
  Seq seq = state.seq + 1;
  std::string cause = "took over the Lease from a scheduler whose events are not in this log";
  if (replica_ != nullptr) {
    seq = lease ? lease->term_start() : next_term_start(0, std::max(state.seq, parts_.replica->read().shipped));
    cause = "took over from a scheduler whose last events may not have reached the replica";
  }
  record_gap(log_, state, seq, parts_.clock.now(), cause, last_present);
  log_line(Severity::Warning, fmt::format("{}: event {} records the gap", cause, seq));
  if (lease) lease->gap_recorded();
  return true;
}

void Succession::finish_shipping(ShippingThreads& shipping) {
  const Monotonic::time_point until = Monotonic::now() + parts_.options.replica->stop_grace;
  if (shipping.await_shipped([&] { return Monotonic::now() < until && may_ship(); })) return;
  if (ending_.has_failed() && parts_.lease) parts_.lease->disown_log();
  const Seq shipped = parts_.replica->read().shipped;
  if (shipped >= log_.last_seq() || ending_.has_failed()) return;
  log_line(Severity::Warning,
           fmt::format("the events after {} and up to {} are not known to be shipped: only {} has them", shipped,
                       log_.last_seq(), directory_.root().string()));
}

// A later upload could take the key of a successor's Gap.
bool Succession::may_ship() const { return !parts_.lease || Monotonic::now() < parts_.lease->expiry(); }

std::unique_ptr<ApiClient> Succession::client(std::stop_token stop) const {
  return std::get<ApiServer>(parts_.options.cluster).client(std::move(stop));
}

}  // namespace rota
