#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "engine/journal/ports.h"
#include "tools/http/command_taker.h"
#include "tools/kubernetes/request.h"

namespace rota {

// Takes commands to the engine while a term lasts, and its answers back. It logs each, and leaves nobody waiting for
// longer than its patience. Any thread may use it.
class CommandDesk : public CommandTaker {
 public:
  static constexpr std::size_t kMostWaiting = 256;

  // Returns whether all that has been committed got shipped while its argument held.
  using AwaitShipped = std::function<bool(const std::function<bool()>& is_patient)>;

  // The desk is open while one of these exists. At its end, all who still wait are answered.
  class Shift {
   public:
    // `ring` says that there is something to collect, and must not block. With `await_shipped`, no command is confirmed
    // before it is shipped.
    Shift(CommandDesk& desk, std::function<void()> ring, const AwaitShipped& await_shipped = {});
    Shift(const Shift&) = delete;
    Shift& operator=(const Shift&) = delete;
    ~Shift();

   private:
    CommandDesk& desk_;
    std::jthread clerk_;
  };

  // `why_not_leading` is empty while this daemon schedules. It must answer at once.
  explicit CommandDesk(std::function<std::string()> why_not_leading, Duration patience = std::chrono::seconds(10))
      : why_not_leading_(std::move(why_not_leading)), patience_(patience) {}

  std::string why_unavailable() const override;
  void take(CommandRequest request, Reply reply) override;

  // The commands that have come since the last call, numbered from 1. They wait here, and not behind the cluster's
  // inputs, of which a runaway queue makes many.
  std::vector<CommandAsked> collect();
  // Once its frame is durable. An answer that nobody waits for is ignored.
  void hear(const CommandAnswered& answered);

 private:
  struct Waiting {
    CommandRequest request;
    Reply reply;
    Monotonic::time_point deadline;
    std::optional<CommandResult> unshipped;
  };

  void keep_watch(const AwaitShipped& await_shipped, const std::stop_token& stop);
  // The rest need `mutex_`.
  std::vector<std::uint64_t> unshipped_numbers() const;
  void confirm(const std::vector<std::uint64_t>& numbers);
  void give_up_on_first(std::string_view cause);
  void answer(std::map<std::uint64_t, Waiting>::iterator waiting, const CommandResult& result);

  std::function<std::string()> why_not_leading_;
  Duration patience_;

  mutable std::mutex mutex_;    // Guards the rest.
  std::function<void()> ring_;  // Empty between shifts.
  bool is_shipping_ = false;
  std::uint64_t last_number_ = 0;
  std::uint64_t last_collected_ = 0;
  std::map<std::uint64_t, Waiting> waiting_;  // By number, and so by deadline.
  std::condition_variable_any changed_;
};

}  // namespace rota
