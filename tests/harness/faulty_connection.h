#pragma once

#include <array>
#include <cstdint>
#include <exception>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "tests/harness/device_guard.h"
#include "tools/simulator/connection.h"

namespace rota {

// Thrown from a World's hook, or by its connection, to crash the scheduler there. It starts again at once.
class Crash : public std::exception {};

// What can become of one write.
enum class Fault : std::uint8_t {
  Refuse,       // 403.
  Conflict,     // 409.
  Fail,         // 500, and it did not happen.
  LoseReply,    // It happened, and there is no reply.
  Delay,        // It reaches the server late.
  DelayReply,   // It happens now, and the reply is late.
  TimeOut,      // There is no reply, and it happens late.
  CrashBefore,  // The scheduler crashes, and it did not happen.
  CrashAfter
};
template <>
inline constexpr auto kNames<Fault> = names("refuse", "conflict", "fail", "lose-reply", "delay", "delay-reply",
                                            "time-out", "crash-before", "crash-after");

struct Mishap {
  Fault fault{};
  Duration delay{};
};

// A connection that goes wrong as it is told to. Events of one kind keep their order.
class FaultyConnection : public Connection {
 public:
  using Connection::Connection;

  std::function<void(const Action&)> on_effect;
  // Asked about each effect that has a ticket.
  std::function<std::optional<Mishap>(const Action&)> mishap_of;
  // Asked about each event of a watch: whether it is delivered twice.
  std::function<bool(const Observed&)> repeats;
  // Asked about each reply: how much later it comes again, if it does.
  std::function<std::optional<Duration>()> echo;

  // Every write that reaches the cluster passes through it.
  DeviceGuard& device_guard() { return guard_; }

  // Lists and events of that kind take this long from now on.
  void set_lag(Kind kind, Duration lag) { lags_.at(index_of(kind)) = lag; }
  // The watches say nothing until the next relist or start.
  void mute() { muted_ = true; }
  void relist(bool rewound = false);
  // Restores the cluster's backup. A running scheduler notices, and lists.
  void restore();

  void open(std::string_view version) override;
  void close() override;
  void perform(std::vector<Effect> effects) override;
  std::vector<Input> receive() override;
  std::optional<Time> next_arrival() const override;

 private:
  void suffer(Effect effect, const Mishap& mishap);
  void collect();
  void send(Kind kind, Input input);

  DeviceGuard guard_{cluster()};
  bool open_ = false;
  bool muted_ = false;
  std::array<Duration, kNames<Kind>.size()> lags_{};
  std::array<Time, kNames<Kind>.size()> last_arrivals_{};
  std::multimap<Time, Input> to_scheduler_;
  std::multimap<Time, Effect> to_cluster_;
  std::map<Ticket, Duration> reply_delays_;
};

}  // namespace rota
