#pragma once

#include <string>

#include "engine/model/catalog.h"

namespace rota::simulated {

// "NAMESPACE/NAME", or only the name for a kind without namespaces.
inline std::string key_of(const Metadata& meta) { return Catalog::key(meta.name_space, meta.name); }

}  // namespace rota::simulated
