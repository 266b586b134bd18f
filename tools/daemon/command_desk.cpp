#include "tools/daemon/command_desk.h"

#include <fmt/core.h>

#include "engine/objects/text.h"
#include "tools/kubernetes/operator_log.h"

namespace rota {
namespace {

constexpr std::string_view kDeskIsClosed = "Rota is starting or stopping, and takes no commands now";

bool is_confirmation(const CommandResult& result) {
  return result.verdict == CommandVerdict::Done || result.verdict == CommandVerdict::Unchanged;
}

void log_command(const CommandRequest& request, const CommandResult& result) {
  std::string line = fmt::format("command of {}: {} {}", in_quotes(request.caller.user),
                                 lower_case(name_of(request.kind)), in_quotes(request.subject));
  if (!request.destination.empty()) line += " to " + in_quotes(request.destination);
  if (request.new_only) line += ", new only";
  if (request.length) line += ", for " + format_duration(*request.length);
  if (!request.reason.empty()) line += ", because " + in_quotes(request.reason);
  log_line(result.verdict == CommandVerdict::Unavailable ? Severity::Warning : Severity::Info,
           fmt::format("{}: {}: {}", line, name_of(result.verdict), result.message));
}

}  // namespace

CommandDesk::Shift::Shift(CommandDesk& desk, std::function<void()> ring, const AwaitShipped& await_shipped)
    : desk_(desk),
      clerk_([&desk, await_shipped](const std::stop_token& stop) { desk.keep_watch(await_shipped, stop); }) {
  const std::lock_guard lock(desk_.mutex_);
  desk_.ring_ = std::move(ring);
  desk_.is_shipping_ = await_shipped != nullptr;
}

CommandDesk::Shift::~Shift() {
  clerk_.request_stop();
  clerk_.join();
  const std::lock_guard lock(desk_.mutex_);
  desk_.ring_ = nullptr;
  while (!desk_.waiting_.empty()) desk_.give_up_on_first("this daemon has stopped leading");
}

std::string CommandDesk::why_unavailable() const {
  std::string why = why_not_leading_();
  const std::lock_guard lock(mutex_);
  if (why.empty() && !ring_) why = kDeskIsClosed;
  return why;
}

void CommandDesk::take(CommandRequest request, Reply reply) {
  std::string why_not = why_not_leading_();
  const std::lock_guard lock(mutex_);
  if (why_not.empty() && !ring_) why_not = kDeskIsClosed;
  if (why_not.empty() && waiting_.size() == kMostWaiting) why_not = "Too many commands are waiting for an answer";
  const auto entry =
      waiting_.emplace(++last_number_, Waiting{std::move(request), std::move(reply), Monotonic::now() + patience_});
  if (!why_not.empty()) return answer(entry.first, {CommandVerdict::Unavailable, std::move(why_not)});
  ring_();
  changed_.notify_one();
}

std::vector<CommandAsked> CommandDesk::collect() {
  const std::lock_guard lock(mutex_);
  std::vector<CommandAsked> commands;
  for (auto each = waiting_.upper_bound(last_collected_); each != waiting_.end(); ++each) {
    commands.push_back({each->first, each->second.request});
  }
  last_collected_ = last_number_;
  return commands;
}

void CommandDesk::hear(const CommandAnswered& answered) {
  const std::lock_guard lock(mutex_);
  const auto waiting = waiting_.find(answered.number);
  if (waiting == waiting_.end()) return;
  // Unchanged waits too, since what it repeats may not be shipped.
  if (!is_shipping_ || !is_confirmation(answered.result)) return answer(waiting, answered.result);
  waiting->second.unshipped = answered.result;
  changed_.notify_one();
}

void CommandDesk::keep_watch(const AwaitShipped& await_shipped, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return !waiting_.empty(); }) && !stop.stop_requested()) {
    const Monotonic::time_point deadline = waiting_.begin()->second.deadline;
    if (changed_.wait_until(lock, stop, deadline, [this] { return !unshipped_numbers().empty(); })) {
      // One upload serves them all.
      const std::vector<std::uint64_t> durable = unshipped_numbers();
      lock.unlock();
      const bool is_shipped = await_shipped([&] { return Monotonic::now() < deadline && !stop.stop_requested(); });
      lock.lock();
      if (is_shipped) confirm(durable);
    }
    while (!waiting_.empty() && waiting_.begin()->second.deadline <= Monotonic::now()) {
      give_up_on_first(format_duration(patience_) + " have passed");
    }
  }
}

std::vector<std::uint64_t> CommandDesk::unshipped_numbers() const {
  std::vector<std::uint64_t> numbers;
  for (const auto& [number, waiting] : waiting_) {
    if (waiting.unshipped) numbers.push_back(number);
  }
  return numbers;
}

void CommandDesk::confirm(const std::vector<std::uint64_t>& numbers) {
  for (const std::uint64_t number : numbers) {
    const auto waiting = waiting_.find(number);
    answer(waiting, *waiting->second.unshipped);
  }
}

void CommandDesk::give_up_on_first(std::string_view cause) {
  const auto& [number, first] = *waiting_.begin();
  std::string_view fate = "The outcome is unknown: the scheduler has not answered";
  if (number > last_collected_) fate = "The command was not carried out: the scheduler has not come to it";
  if (first.unshipped)
    fate = "The command is in force here, but a failover would lose it: it is not shipped to the replica";
  const std::string message = fmt::format("{}, and {}. Repeating it does no harm", fate, cause);
  answer(waiting_.begin(), {CommandVerdict::Unavailable, message});
}

void CommandDesk::answer(std::map<std::uint64_t, Waiting>::iterator waiting, const CommandResult& result) {
  log_command(waiting->second.request, result);
  waiting->second.reply(result);
  waiting_.erase(waiting);
}

}  // namespace rota
