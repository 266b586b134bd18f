#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/resources.h"
#include "engine/model/time.h"

// A queue's section: each change of its levels.

namespace rota::chronicle {

enum class Measure : std::uint8_t { Allocated, Pending, Guaranteed, Max, RunningApps, RunningPods };

// A queue and all below it, at the end of a frame.
struct Levels {
  Resources allocated;
  Resources pending;  // A gang counts once.
  Resources guaranteed;
  Resources max;
  std::int64_t running_apps = 0;
  std::int64_t running_pods = 0;  // Real pods that hold a node.
};

struct Column {
  Measure measure{};
  std::string resource;  // Empty for the two counts.
  auto operator<=>(const Column&) const = default;
};

class Track {
 public:
  // Times never go back.
  void add(Time time, Levels levels);

  const std::string& section() const { return section_; }

 private:
  void compare(Time time, Measure measure, const Resources& before, const Resources& after);
  void set(Time time, Measure measure, std::string_view resource, std::optional<Amount> value);

  std::string section_;
  Levels levels_;
  Time time_;
  std::vector<std::pair<Column, Amount>> columns_;  // With the code of each one's value.
};

// It is told each value that a column takes. That is unset where a resource is no longer listed.
using ColumnReader = std::function<void(Time, std::optional<Amount>)>;

// `reader_of` is called once for each column.
void read_track(std::string_view section, const std::function<ColumnReader(const Column&)>& reader_of);

}  // namespace rota::chronicle
