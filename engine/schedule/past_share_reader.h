#pragma once

#include <memory>
#include <string_view>

#include "engine/projector/accounts.h"
#include "engine/queues/past_shares.h"

namespace rota {

// Reads the past share of one queue or user again and again. While nothing happens to an account its record stays
// behind, so this keeps a copy that takes each tick only once.
class PastShareReader {
 public:
  // As past_share_at(). `now` never goes back.
  PastShare read(const State& state, const Queue& queue, std::string_view user, Time now);

 private:
  struct Copy {
    AccountRecord original;
    AccountRecord advanced;
  };
  std::unique_ptr<Copy> copy_;
};

}  // namespace rota
