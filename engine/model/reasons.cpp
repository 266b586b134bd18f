#include "engine/model/reasons.h"

namespace rota {
namespace {

constexpr auto kCauseInWords = names(
    "node chosen", "took a placeholder's room", "already on a node", "bound by another scheduler", "bind confirmed",
    "bind refused", "volume binding failed", "reported running", "reported finished", "deletion requested",
    "object deleted", "node removed", "cluster restored from a backup", "application rejected",
    "pod cannot be understood", "preempted", "replaced by a real pod", "gang timed out", "placeholder not needed",
    "time limit", "cancelled", "its group was broken for too long", "device allocation failed");
static_assert(kCauseInWords.size() == kNames<Cause>.size());

}  // namespace

std::string describe(Cause cause, std::string_view detail) {
  std::string text(kCauseInWords.at(index_of(cause)));
  if (!detail.empty()) text.append(": ").append(detail);
  return text;
}

}  // namespace rota
