#pragma once

#include <string>
#include <string_view>

#include "engine/model/ids.h"
#include "storage/log_view.h"

namespace rota {

// "SEQ:HASH".
std::string format_head(const Link& link);

struct NotedHead {
  Seq seq = 0;
  std::string hash;  // In lower case.
};

// Throws InputError.
NotedHead parse_head(std::string_view text);

// Throws InputError unless the chain passes through this head. In a log that verifies, that proves that the history up
// to it is unchanged.
void require_head(const LogView& view, const NotedHead& noted);

}  // namespace rota
