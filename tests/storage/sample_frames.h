#pragma once

#include <cstdint>
#include <random>
#include <stdexcept>
#include <string>

#include "storage/frame_cursor.h"
#include "storage/log_store.h"

// Frames of ten events each, whose bytes follow from their sequence number and do not compress.

namespace rota {

inline constexpr std::uint64_t kSampleEvents = 10;

inline std::string sample_payload(std::uint64_t first_seq, std::size_t size) {
  std::minstd_rand random(first_seq);
  std::string payload(size, '\0');
  for (char& byte : payload) byte = static_cast<char>(random());
  return payload;
}

inline void append_samples(LogStore& store, int frames, std::size_t size = 100) {
  for (int frame = 0; frame < frames; ++frame) {
    const std::uint64_t first = store.head().seq + 1;
    store.append(first, first + kSampleEvents - 1, static_cast<std::int64_t>(first), sample_payload(first, size));
  }
}

// Reads every frame, and returns the last sequence number.
inline std::uint64_t read_samples(const LogView& view) {
  constexpr std::size_t kCompared = 100;
  std::uint64_t reached = view.base.seq;
  FrameCursor cursor(view, 0);
  while (const StoredFrame* frame = cursor.next()) {
    if (frame->first_seq != reached + 1 || !frame->payload.starts_with(sample_payload(reached + 1, kCompared))) {
      throw std::logic_error("the frame after " + std::to_string(reached) + " is not the one that was written");
    }
    reached = frame->end.seq;
  }
  return reached;
}

inline std::uint64_t read_samples(const std::filesystem::path& root) {
  return read_samples(LogView::open(DataDirectory(root)));
}

}  // namespace rota
