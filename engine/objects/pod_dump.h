#pragma once

#include <string_view>
#include <vector>

#include "engine/model/objects.h"

namespace rota {

// The pods of `kubectl get pods -A -o json`, or `-o yaml`. Throws InputError, naming the file.
std::vector<PodObject> parse_pod_dump(std::string_view text, std::string_view file_name);

}  // namespace rota
