#pragma once

#include "engine/journal/claim_write.h"
#include "tools/kubernetes/request.h"

namespace rota {

ApiRequest request_for(const ClaimWrite& write);

}  // namespace rota
