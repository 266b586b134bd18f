#include "replay/log/read_ahead.h"

#include <gtest/gtest.h>

namespace rota {
namespace {

TEST(ReadAhead, GivesEveryFrameBeforeTheEndOrAFailure) {
  for (const bool fails : {false, true}) {
    for (const Seq frames : {0, 1, 8, 9, 50}) {
      Seq read = 0;
      ReadAhead ahead([&]() -> std::optional<Frame> {
        if (++read <= frames) return Frame{.first_seq = read, .events = std::vector<Event>(512)};
        if (fails) throw std::runtime_error("damaged");
        return std::nullopt;
      });
      for (Seq expected = 1; expected <= frames; ++expected) ASSERT_EQ(ahead.next()->first_seq, expected);
      for (int again = 0; again < 2; ++again) {
        if (fails) {
          EXPECT_THROW(ahead.next(), std::runtime_error);
        } else {
          EXPECT_EQ(ahead.next(), nullptr);
        }
      }
      EXPECT_EQ(read, frames + 1);
    }
  }
}

TEST(ReadAhead, KeepsEachFramesLinkAndStopsAnEndlessSource) {
  constexpr Seq kTaken = 20;
  constexpr Seq kMostAhead = 3;
  Seq read = 0;
  {
    ReadAhead ahead([&] { return Frame{.first_seq = ++read, .events = std::vector<Event>(4096)}; },
                    [&] { return Link{.seq = read}; });
    for (Seq expected = 1; expected <= kTaken; ++expected) {
      ASSERT_EQ(ahead.next()->first_seq, expected);
      ASSERT_EQ(ahead.link().seq, expected);
    }
  }
  EXPECT_LE(read, kTaken + kMostAhead);
}

}  // namespace
}  // namespace rota
