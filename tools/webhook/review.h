#pragma once

#include <string_view>

#include "tools/http/message.h"
#include "tools/webhook/policy.h"

namespace rota {

inline constexpr std::string_view kMutatePath = "/mutate";
inline constexpr std::string_view kValidatePath = "/validate-conf";

// The webhook's routes: /health, and the two that take an AdmissionReview. A review that cannot be read is denied.
HttpResponse answer_webhook_request(const HttpRequest& request, const AdmissionPolicy& policy);

}  // namespace rota
