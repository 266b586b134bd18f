#include "tools/daemon/command_desk.h"

#include <gtest/gtest.h>

#include <atomic>
#include <future>

namespace rota {
namespace {

using namespace std::chrono_literals;

std::future<CommandResult> give_command(CommandDesk& desk) {
  const auto promise = std::make_shared<std::promise<CommandResult>>();
  desk.take({.subject = "root"}, [promise](const CommandResult& result) { promise->set_value(result); });
  return promise->get_future();
}

void answer_all(CommandDesk& desk, CommandVerdict verdict) {
  for (const CommandAsked& asked : desk.collect()) desk.hear({asked.number, {verdict}});
}

bool is_answered(const std::future<CommandResult>& result) { return result.wait_for(0s) == std::future_status::ready; }

bool is_unavailable(std::future<CommandResult> answer, std::string_view start) {
  const CommandResult result = answer.get();
  return result.verdict == CommandVerdict::Unavailable && result.message.starts_with(start);
}

std::string no_objection() { return ""; }

TEST(CommandDesk, RefusesOutsideATermAndOnAStandby) {
  std::string objection;
  CommandDesk desk([&] { return objection; });
  EXPECT_TRUE(is_unavailable(give_command(desk), "Rota is starting or stopping"));
  const CommandDesk::Shift shift(desk, [] {});
  EXPECT_EQ(desk.why_unavailable(), "");
  objection = "Standing by";
  EXPECT_TRUE(is_unavailable(give_command(desk), "Standing by"));
  EXPECT_TRUE(desk.collect().empty());
}

TEST(CommandDesk, GivesEachTheirOwnAnswerAndBoundsThoseWhoWait) {
  CommandDesk desk(no_objection, 1h);
  std::size_t rings = 0;
  const CommandDesk::Shift shift(desk, [&] { ++rings; });
  std::vector<std::future<CommandResult>> answers;
  while (answers.size() < CommandDesk::kMostWaiting) answers.push_back(give_command(desk));
  EXPECT_TRUE(is_unavailable(give_command(desk), "Too many"));
  EXPECT_EQ(rings, answers.size());

  const std::vector<CommandAsked> asked = desk.collect();
  ASSERT_EQ(asked.size(), answers.size());
  EXPECT_TRUE(desk.collect().empty());
  for (std::size_t index = asked.size(); index-- > 0;) {
    EXPECT_FALSE(is_answered(answers[index]));
    desk.hear({asked[index].number, {.seq = index}});
    EXPECT_EQ(answers[index].get().seq, index);
  }
}

TEST(CommandDesk, TellsAllWhoWaitWhatIsKnownWhenTheTermEnds) {
  CommandDesk desk(no_objection, 1h);
  std::optional<CommandDesk::Shift> shift;
  shift.emplace(desk, [] {}, [](const auto& /*is_patient*/) { return false; });
  std::future<CommandResult> durable = give_command(desk);
  answer_all(desk, CommandVerdict::Done);
  std::future<CommandResult> collected = give_command(desk);
  desk.collect();
  std::future<CommandResult> untouched = give_command(desk);
  shift.reset();
  EXPECT_TRUE(is_unavailable(std::move(durable), "The command is in force here, but"));
  EXPECT_TRUE(is_unavailable(std::move(collected), "The outcome is unknown"));
  EXPECT_TRUE(is_unavailable(std::move(untouched), "The command was not carried out"));
  EXPECT_TRUE(desk.collect().empty());
}

TEST(CommandDesk, WithdrawsWhatABusySchedulerDoesNotCollect) {
  CommandDesk desk(no_objection, 10ms);
  const CommandDesk::Shift shift(desk, [] {});
  EXPECT_TRUE(is_unavailable(give_command(desk), "The command was not carried out"));
  EXPECT_TRUE(desk.collect().empty());
}

TEST(CommandDesk, ConfirmsOnlyWhatAnUploadThatBeganLaterHasShipped) {
  CommandDesk desk(no_objection, 1h);
  std::atomic<int> begun = 0;
  std::atomic<int> allowed = 0;
  const CommandDesk::Shift shift(
      desk, [] {},
      [&](const auto& is_patient) {
        const int upload = ++begun;
        while (allowed < upload && is_patient()) std::this_thread::sleep_for(1ms);
        return allowed >= upload;
      });
  std::future<CommandResult> first = give_command(desk);
  answer_all(desk, CommandVerdict::Done);
  while (begun == 0) std::this_thread::sleep_for(1ms);
  std::future<CommandResult> repeated = give_command(desk);
  std::future<CommandResult> repeated_again = give_command(desk);
  answer_all(desk, CommandVerdict::Unchanged);
  const std::future<CommandResult> refused = give_command(desk);
  answer_all(desk, CommandVerdict::Refused);
  EXPECT_TRUE(is_answered(refused));
  EXPECT_FALSE(is_answered(first));

  allowed = 1;
  EXPECT_EQ(first.get().verdict, CommandVerdict::Done);
  EXPECT_EQ(repeated.wait_for(20ms), std::future_status::timeout);
  allowed = 2;
  EXPECT_EQ(repeated.get().verdict, CommandVerdict::Unchanged);
  EXPECT_EQ(repeated_again.get().verdict, CommandVerdict::Unchanged);
}

}  // namespace
}  // namespace rota
