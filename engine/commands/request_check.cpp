#include "engine/commands/request_check.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include "engine/model/queue_config.h"
#include "engine/objects/text.h"

namespace rota {
namespace {

constexpr std::chrono::days kLongestSuspension(36'500);

// It goes into conditions and Events, which other programs print as they are.
bool is_one_plain_line(std::string_view text) {
  static const RE2 kPlainLine(R"([^\p{Cc}\p{Zl}\p{Zp}]*)");
  return RE2::FullMatch(text, kPlainLine);
}

}  // namespace

std::string why_malformed(const CommandRequest& request) {
  const CommandKind kind = request.kind;
  const std::string name = lower_case(name_of(kind));
  if (trimmed(request.subject).empty()) {
    return fmt::format("{} needs {}", name, is_about_queue(kind) ? "a queue" : "an application");
  }
  if (trimmed(request.destination).empty() == (kind == CommandKind::Move)) {
    return kind == CommandKind::Move ? "move needs a queue to move to" : name + " takes no queue to move to";
  }
  if (request.length && kind != CommandKind::Pause && kind != CommandKind::Hold) {
    return fmt::format("only pause and hold can be given for a time, not {}", name);
  }
  if (request.length && (*request.length <= Duration::zero() || *request.length > kLongestSuspension)) {
    return fmt::format("the time of a {} must be above 0 and at most {}d", name, kLongestSuspension.count());
  }
  if (request.new_only && kind != CommandKind::Pause) {
    return fmt::format("only pause can be for new applications alone, not {}", name);
  }
  if (request.reason.size() > kLongestCommandReason) {
    return fmt::format("the reason has {} bytes, and may have {}", request.reason.size(), kLongestCommandReason);
  }
  if (!is_one_plain_line(request.reason)) return "the reason must be one line, without control characters";
  return request.caller.user.empty() ? "a command needs the user who gives it" : "";
}

std::string full_queue_path(std::string_view typed) {
  const std::string path = lower_case(trimmed(typed));
  return is_in_subtree(path, kRootQueue) ? path : fmt::format("{}.{}", kRootQueue, path);
}

}  // namespace rota
