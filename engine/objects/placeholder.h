#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "engine/model/configuration.h"
#include "engine/model/events.h"
#include "engine/model/specs.h"

namespace rota {

// A legal pod name that depends only on the application's id and originator, the group and the serial number.
std::string placeholder_name(const AppSpec& app, std::string_view task_group, std::int64_t serial);

// The pod to create, as JSON. The order must name one of the application's task groups.
std::string placeholder_manifest(const AppSpec& app, const PlaceholderOrder& order, const Settings& settings,
                                 std::string_view scheduler_name);

}  // namespace rota
