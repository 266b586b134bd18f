#include "tests/harness/faulty_connection.h"

#include <algorithm>
#include <utility>

namespace rota {

void FaultyConnection::open(std::string_view version) {
  Connection::open(version);
  open_ = true;
  collect();
}

void FaultyConnection::close() {
  Connection::close();
  open_ = muted_ = false;
  last_arrivals_ = {};
  to_scheduler_.clear();
  reply_delays_.clear();
  // Writes that are under way still land, but nobody waits for their replies.
  for (auto& [time, effect] : to_cluster_) effect.ticket = 0;
}

void FaultyConnection::relist(bool rewound) {
  collect();
  muted_ = false;
  if (!open_) return;
  for (const Kind kind : kAllKinds) {
    Listed listed = shuffled_list(kind);
    listed.rewound = rewound;
    send(kind, std::move(listed));
  }
}

void FaultyConnection::restore() {
  collect();
  cluster().restore();
  expire_history();
  relist(true);
}

void FaultyConnection::perform(std::vector<Effect> effects) {
  for (Effect& effect : effects) {
    if (on_effect) on_effect(effect.action);
    if (const auto mishap = effect.ticket != 0 && mishap_of ? mishap_of(effect.action) : std::nullopt) {
      suffer(std::move(effect), *mishap);
    } else {
      guard_.perform(std::move(effect));
    }
  }
}

void FaultyConnection::suffer(Effect effect, const Mishap& mishap) {
  const Time now = cluster().now();
  const auto answer = [&](Verdict verdict, const char* message) {
    to_scheduler_.emplace(now, Answered{std::exchange(effect.ticket, 0), verdict, message});
  };
  switch (mishap.fault) {
    case Fault::Refuse:
      return answer(Verdict::Refused, "denied by a policy");
    case Fault::Conflict:
      return answer(Verdict::Conflict, "the object has been modified");
    case Fault::Fail:
      return answer(Verdict::Unknown, "internal error");
    case Fault::LoseReply:
      answer(Verdict::Unknown, "connection reset");
      return guard_.perform(std::move(effect));
    case Fault::TimeOut:
      answer(Verdict::Unknown, "timeout");
      [[fallthrough]];
    case Fault::Delay:
      to_cluster_.emplace(now + mishap.delay, std::move(effect));
      return;
    case Fault::DelayReply:
      reply_delays_[effect.ticket] = mishap.delay;
      return guard_.perform(std::move(effect));
    case Fault::CrashAfter:
      guard_.perform(std::move(effect));
      [[fallthrough]];
    case Fault::CrashBefore:
      throw Crash();
  }
}

std::vector<Input> FaultyConnection::receive() {
  const Time now = cluster().now();
  while (!to_cluster_.empty() && to_cluster_.begin()->first <= now) {
    guard_.perform(std::move(to_cluster_.extract(to_cluster_.begin()).mapped()));
  }
  collect();
  std::vector<Input> inputs;
  while (!to_scheduler_.empty() && to_scheduler_.begin()->first <= now) {
    inputs.push_back(std::move(to_scheduler_.extract(to_scheduler_.begin()).mapped()));
  }
  return inputs;
}

std::optional<Time> FaultyConnection::next_arrival() const {
  std::optional<Time> next = Connection::next_arrival();
  if (!to_scheduler_.empty()) next = earliest(next, to_scheduler_.begin()->first);
  if (!to_cluster_.empty()) next = earliest(next, to_cluster_.begin()->first);
  return next;
}

// Sends all that the cluster has said on its way.
void FaultyConnection::collect() {
  while (Connection::next_arrival()) {
    for (Input& input : Connection::receive()) {
      if (const auto* listed = std::get_if<Listed>(&input)) {
        const Kind kind = listed->kind;
        send(kind, std::move(input));
      } else if (const auto* change = std::get_if<Observed>(&input)) {
        if (muted_) continue;
        const Kind kind = kind_of(change->object);
        if (repeats && repeats(*change)) send(kind, input);
        send(kind, std::move(input));
      } else {
        const auto delay = reply_delays_.extract(std::get<Answered>(input).ticket);
        const Time arrival = cluster().now() + (delay ? delay.mapped() : Duration::zero());
        if (const std::optional<Duration> later = echo ? echo() : std::nullopt)
          to_scheduler_.emplace(arrival + *later, input);
        to_scheduler_.emplace(arrival, std::move(input));
      }
    }
  }
}

void FaultyConnection::send(Kind kind, Input input) {
  Time& arrival = last_arrivals_.at(index_of(kind));
  arrival = std::max(arrival, cluster().now() + lags_.at(index_of(kind)));
  to_scheduler_.emplace(arrival, std::move(input));
}

}  // namespace rota
