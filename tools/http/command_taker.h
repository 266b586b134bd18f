#pragma once

#include <functional>
#include <string>

#include "engine/model/commands.h"

namespace rota {

// The way from the command routes to the engine. Any thread may use it, and no call blocks.
class CommandTaker {
 public:
  using Reply = std::function<void(const CommandResult&)>;

  virtual ~CommandTaker() = default;

  // Why take() would answer Unavailable, as on a standby. Empty if it would not.
  virtual std::string why_unavailable() const = 0;
  // Calls `reply` once, within a bounded time and on any thread. It must neither block nor throw.
  virtual void take(CommandRequest request, Reply reply) = 0;
};

}  // namespace rota
