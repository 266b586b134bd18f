#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/journal/ports.h"
#include "tools/kubernetes/api_client.h"
#include "tools/kubernetes/operator_log.h"

// The annotation by which the webhook tells the scheduler who changed a ConfigMap. It counts only while the guard is
// registered: a hook that has the API server refuse any write of the annotation that the webhook has not reviewed.

namespace rota {

inline constexpr std::string_view kMutationsRegistration = "yunikorn-admission-controller-mutations";
inline constexpr std::string_view kStampGuardHook = "admission-webhook.yunikorn.guard-actor";
inline constexpr std::string_view kNamespaceNameLabel = "kubernetes.io/metadata.name";

// `before` is null for a new one. Nobody knows the `bundle` of authorities before the webhook is installed, so a stamp
// that was made up before there was a guard does not count afterwards.
std::string actor_stamp(std::string_view user, const ConfigMapObject* before, const ConfigMapObject& after,
                        std::string_view bundle);

// Sets the `witness` of each ConfigMap whose stamp is for its present data and can be believed.
void check_actor_stamps(std::vector<Input>& inputs, ApiClient& client, TroubleLog& troubles);

}  // namespace rota
