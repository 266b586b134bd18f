#pragma once

#include "engine/model/check.h"

namespace rota {

// A report was asked for wrongly. The message names the parameter as a flag.
class BadParameter : public InputError {
 public:
  using InputError::InputError;
};

// The log has no such application, pod or count. The message names near matches.
class NotInLog : public InputError {
 public:
  using InputError::InputError;
};

}  // namespace rota
