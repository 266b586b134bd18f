#pragma once

#include <string>

#include "tests/harness/shorthand_parts.h"

// The manifests of dynamic resource allocation. None has a name yet.

namespace rota::shorthand {

YamlNode device_class(Settings& settings);
// Without a `node`, its devices serve all nodes, or the selected ones.
YamlNode slice(Settings& settings, const std::string& node);
YamlNode taint_rule(Settings& settings);
YamlNode resource_claim(Settings& settings);
YamlNode claim_template(Settings& settings);

// Whether the statement of a pod describes a template too, which has its name.
bool has_own_template(const Settings& settings);
void add_resource_claims(Settings& settings, YamlNode& pod);

}  // namespace rota::shorthand
