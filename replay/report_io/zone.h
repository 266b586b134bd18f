#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "engine/model/time.h"

namespace rota {

// A time zone as a plain value, so that a daemon can show times in its client's without knowing any zone itself.
class Zone {
 public:
  using Offset = std::chrono::minutes;

  // UTC.
  Zone() = default;
  // The offset from that moment on. The earliest also holds before its moment.
  void set(std::chrono::sys_seconds from, Offset offset) { offsets_[from] = offset; }

  // RFC 3339, with the offset of that moment: "2026-01-05T19:00:03.120+09:00". No offset is "Z".
  std::string format(Time time) const;
  // `sentence`, with each word that format_time() wrote in this zone instead.
  std::string in_text(std::string_view sentence) const;

  // "SECONDS:MINUTES,...", which is empty for UTC.
  std::string encoded() const;
  static std::optional<Zone> decode(std::string_view text);

 private:
  std::map<std::chrono::sys_seconds, Offset> offsets_;
};

}  // namespace rota
