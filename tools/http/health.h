#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/http/api.h"
#include "tools/http/scene.h"

namespace rota {

// Runs the invariant checker, and looks at the configuration and at who binds our pods.
std::vector<HealthFact> check_state(const Scene& scene, std::optional<Time> last_bind_by_other);

// `fault` is why the log cannot be read, if it cannot.
HealthFact log_fact(std::string fault);

// Whether that bind is recent enough to raise the alarm.
bool has_rival(Time now, std::optional<Time> last_bind_by_other);

std::string health_json(const std::vector<HealthFact>& facts);

}  // namespace rota
