#pragma once

#include "engine/model/commands.h"
#include "engine/projector/state.h"
#include "tools/http/message.h"

namespace rota {

HttpResponse command_response(const CommandResult& result);

constexpr bool is_about_unknown_name(CommandVerdict verdict) {
  return verdict == CommandVerdict::UnknownApp || verdict == CommandVerdict::UnknownQueue;
}

// Adds what the engine has no time to look for: near matches, or that the application has finished. It names nothing
// outside the caller's scope. Only someone who `reads_everything` is told that a name lies outside it.
CommandResult explain_unknown_name(CommandResult result, const CommandRequest& request, const State& state,
                                   bool reads_everything);

}  // namespace rota
