#pragma once

#include <optional>
#include <string_view>

#include "engine/model/ids.h"
#include "engine/model/states.h"

namespace rota {

struct App;

// What is known of any application without decoding it. Valid until the state changes.
struct AppBrief {
  AppId id{};
  std::string_view name;  // The id that users give.
  std::string_view queue_path;
  std::string_view user;
  AppState state{};
  const App* whole = nullptr;  // Null if it has retired.
  std::string_view known_as;
  std::optional<Outcome> outcome;
  bool is_vouched = false;
  bool operator==(const AppBrief&) const = default;
};

}  // namespace rota
