#include "replay/chronicle/track.h"

#include <algorithm>
#include <utility>

#include "replay/chronicle/packing.h"

// A change is the time since the last, its column's number, and by how much the code of its value differs. That code is
// 0 for none, and else the value plus 1. The next free number defines a column, and is followed by what it stands for.

namespace rota::chronicle {

void Track::add(Time time, Levels levels) {
  // Even a queue that is never used leaves this much, to show that it exists.
  if (section_.empty() || levels.running_apps != levels_.running_apps) {
    set(time, Measure::RunningApps, "", levels.running_apps);
  }
  if (levels.running_pods != levels_.running_pods) set(time, Measure::RunningPods, "", levels.running_pods);
  compare(time, Measure::Allocated, levels_.allocated, levels.allocated);
  compare(time, Measure::Pending, levels_.pending, levels.pending);
  compare(time, Measure::Guaranteed, levels_.guaranteed, levels.guaranteed);
  compare(time, Measure::Max, levels_.max, levels.max);
  levels_ = std::move(levels);
}

void Track::compare(Time time, Measure measure, const Resources& before, const Resources& after) {
  if (before == after) return;
  after.for_each([&](std::string_view resource, Amount amount) {
    if (before.find(resource) != amount) set(time, measure, resource, amount);
  });
  before.for_each([&](std::string_view resource, Amount /*amount*/) {
    if (!after.find(resource)) set(time, measure, resource, std::nullopt);
  });
}

void Track::set(Time time, Measure measure, std::string_view resource, std::optional<Amount> value) {
  auto column = std::ranges::find_if(
      columns_, [&](const auto& each) { return each.first.measure == measure && each.first.resource == resource; });
  Packer packer(section_);
  packer.put(time - std::exchange(time_, time));
  packer.put(column - columns_.begin());
  if (column == columns_.end()) {
    packer.put(measure);
    packer.put(resource);
    column = columns_.emplace(column, Column{measure, std::string(resource)}, 0);
  }
  const Amount code = value ? *value + 1 : 0;
  packer.put(code - std::exchange(column->second, code));
}

void read_track(std::string_view section, const std::function<ColumnReader(const Column&)>& reader_of) {
  std::vector<std::pair<ColumnReader, Amount>> columns;
  Time time;
  for (Unpacker changes(section); !changes.rest().empty();) {
    time += changes.take<Duration>();
    const auto number = changes.take<std::size_t>();
    if (number == columns.size()) {
      columns.emplace_back(reader_of({changes.take<Measure>(), std::string(changes.take<std::string_view>())}), 0);
    }
    auto& [read, code] = columns.at(number);
    code += changes.take<Amount>();
    read(time, code != 0 ? std::optional(code - 1) : std::nullopt);
  }
}

}  // namespace rota::chronicle
