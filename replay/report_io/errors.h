#pragma once

#include <memory>
#include <string>
#include <vector>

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

// A member asked for what cannot be kept to their scope.
class Forbidden : public InputError {
 public:
  using InputError::InputError;
};

// A check has run to its end and written its report, and the verdict is bad.
class FaultsFound : public std::runtime_error {
 public:
  // A sentence for each. There is at least one.
  explicit FaultsFound(std::vector<std::string> faults)
      : std::runtime_error(faults.at(0)), faults_(std::make_shared<std::vector<std::string>>(std::move(faults))) {}

  const std::vector<std::string>& faults() const { return *faults_; }

 private:
  std::shared_ptr<const std::vector<std::string>> faults_;  // Unlike a vector, it is copied without throwing.
};

}  // namespace rota
