#include "tools/cli/also_serve_flag.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/objects/text.h"

namespace rota {
namespace {

// Kubernetes' rule: a DNS subdomain.
bool is_scheduler_name(std::string_view name) {
  constexpr std::size_t kLongestSchedulerName = 253;
  const auto is_part = [](std::string_view part) {
    return !part.empty() && is_made_of(part, "-") && !part.starts_with('-') && !part.ends_with('-');
  };
  return name.size() <= kLongestSchedulerName && lower_case(name) == name &&
         std::ranges::all_of(split(name, '.'), is_part);
}

}  // namespace

Flag also_serve_flag() {
  return {"also-serve", "NAME,...", "Further spec.schedulerNames that it serves, such as volcano; repeatable", "",
          Flag::Takes::Values};
}

std::vector<std::string> also_served_in(const Arguments& arguments) {
  std::vector<std::string> served;
  for (const std::string& list : arguments.all("also-serve")) {
    for (const std::string_view piece : split(list, ',')) {
      const std::string_view name = trimmed(piece);
      if (!is_scheduler_name(name)) {
        throw UsageError(fmt::format(
            "--also-serve takes scheduler names of lower-case letters, digits, '-' and '.', between commas, not {}",
            in_quotes(name)));
      }
      if (name != arguments.text("scheduler-name") && std::ranges::count(served, name) == 0) served.emplace_back(name);
    }
  }
  return served;
}

}  // namespace rota
