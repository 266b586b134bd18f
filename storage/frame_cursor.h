#pragma once

#include <cstdint>
#include <memory>

#include "storage/log_view.h"

namespace rota {

// Reads a view's frames in order, and checks each against its hash, the frame before it and the head mark.
class FrameCursor {
 public:
  // From the frame that holds `seq`, or the first one.
  FrameCursor(LogView view, std::uint64_t seq);

  // Forward only, to the frame that holds `seq`.
  void skip_to(std::uint64_t seq);

  // Null at the head. Valid until the next call. Throws DamagedLog, or StorageError if retention dropped the frame.
  const StoredFrame* next();

  const LogView& view() const { return view_; }

 private:
  FrameScan& scan();
  Link present_base() const;
  void jump();
  void step();

  LogView view_;
  std::unique_ptr<FrameScan> scan_;
  std::uint64_t wanted_;
  Link passed_;  // The end of `frame_`, or the base.
  StoredFrame frame_;
};

// The end of the frame that holds `seq`, which must be from the base to the head. Throws like FrameCursor.
Link link_at(const LogView& view, std::uint64_t seq);

// Whether the link, which must not be before the base, is the end of one of the view's frames, or its base.
inline bool passes_through(const LogView& view, const Link& link) { return link_at(view, link.seq) == link; }

}  // namespace rota
