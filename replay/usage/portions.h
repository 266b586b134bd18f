#pragma once

#include <string_view>
#include <vector>

#include "engine/model/resources.h"

// A bill has no RESOURCE@MODEL among its amounts, or it would count those devices twice. It splits RESOURCE instead.

namespace rota::audit {

struct Portion {
  Resources amounts;
  std::string_view model;      // Of the row that it belongs to.
  std::string_view priced_as;  // RESOURCE@MODEL, if it is devices of one model.
};

// They add up to `amounts` without its models, and are valid while it is. What is no device goes with `model_of_rest`.
std::vector<Portion> portions_of(const Resources& amounts, std::string_view model_of_rest);

// The one that it has most of, or empty. It is valid while `amounts` is.
std::string_view main_model_of(const Resources& amounts);

}  // namespace rota::audit
