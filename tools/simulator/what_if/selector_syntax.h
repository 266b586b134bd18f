#pragma once

#include <string_view>

#include "engine/model/selectors.h"

namespace rota::what_if {

// As `kubectl get -l` takes one: "pool=gpu,zone in (a,b),!spot". Throws InputError, also if it is empty.
LabelSelector parse_label_selector(std::string_view text);

}  // namespace rota::what_if
