#pragma once

#include "engine/model/commands.h"
#include "tools/http/call.h"

namespace rota {

// What a call to the route of that command asks for, and who asks. Throws HttpError.
CommandRequest read_command(const Call& call, CommandKind kind);

}  // namespace rota
