#include "replay/log/shelf.h"

#include "replay/log/fold.h"
#include "replay/log/read_ahead.h"

namespace rota::chronicle {
namespace {

constexpr Seq kEventsBetweenProgress = 8192;

}  // namespace

void Draft::fold(const LogReader& log, Seq last, const Progress& progress) {
  if (state.seq >= last) return;
  FrameStream stream = log.frames_from(state.seq + 1);
  ReadAhead frames([&stream, last, reached = state.seq]() mutable {
    std::optional<Frame> frame = reached < last ? stream.next() : std::nullopt;
    if (frame) reached = last_seq(*frame);
    return frame;
  });
  Seq reported = state.seq;
  while (const Frame* frame = frames.next()) {
    apply_stored(log.view(), state, *frame, &chapter);
    if (progress && state.seq - reported >= kEventsBetweenProgress) progress(reported = state.seq);
  }
}

}  // namespace rota::chronicle
