#pragma once

#include <string>

#include "engine/journal/ports.h"
#include "tools/kubernetes/request.h"

namespace rota {

// Who an Event says that it is from.
struct Reporter {
  std::string controller;
  std::string instance;
};

std::string path_of(const PodReference& pod);

// The request that carries an action out. The action is not a Notice.
ApiRequest request_for(const Action& action, const Reporter& reporter, Time now);

Answered answer_from(Ticket ticket, const ApiReply& reply);

}  // namespace rota
