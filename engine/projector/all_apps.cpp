#include "engine/projector/all_apps.h"

#include <algorithm>
#include <span>

#include "engine/projector/app_block.h"

namespace rota {
namespace {

// Neighbours in a list may lie in any block. Each page is decompressed once for this many.
constexpr std::size_t kAppsReadAtOnce = 4096;

std::shared_ptr<const App> recalled(const State& state, const App* whole, std::optional<RetiredApps::Place> place) {
  if (!place) return {std::shared_ptr<const App>(), whole};
  return std::make_shared<const App>(App{state.retired.read(*place)});
}

// `places` are in rising order.
std::vector<AppRecord> read_retired(const RetiredApps& retired, std::span<const RetiredApps::Place> places) {
  std::vector<AppRecord> records;
  records.reserve(places.size());
  for (auto place = places.begin(); place != places.end();) {
    const std::uint32_t shelf = place->shelf;
    std::vector<std::size_t> slots;
    for (; place != places.end() && place->shelf == shelf; ++place) slots.push_back(place->slot);
    std::ranges::move(retired.shelves()[shelf].block->read(slots), std::back_inserter(records));
  }
  return records;
}

}  // namespace

AppBrief brief_of(const App& app) {
  return {app.id, app.spec->id,       app.queue_path, app.spec->user,      app.state,
          &app,   app.spec->known_as, app.outcome,    app.spec->is_vouched};
}

std::optional<AppBrief> find_brief(const State& state, AppId id) {
  if (const App* app = state.find_app(id)) return brief_of(*app);
  const std::optional<RetiredApps::Place> place = state.retired.find(id);
  return place ? std::optional(state.retired.brief(*place)) : std::nullopt;
}

void for_each_brief(const State& state, const std::function<void(const AppBrief&)>& visit) {
  state.retired.for_each([&](RetiredApps::Place place) { visit(state.retired.brief(place)); });
  for (const auto& [id, app] : state.apps) visit(brief_of(app));
}

std::size_t number_of_apps(const State& state) {
  std::int64_t number = 0;
  for (std::size_t index = 0; index < index_of(AppState::Expired); ++index) number += state.apps_by_state[index];
  return static_cast<std::size_t>(number);
}

std::shared_ptr<const App> recall_app(const State& state, AppId id) {
  const App* whole = state.find_app(id);
  return recalled(state, whole, whole != nullptr ? std::nullopt : state.retired.find(id));
}

std::shared_ptr<const App> recall_app(const State& state, std::string_view name) {
  const App* whole = state.find_app(name);
  return recalled(state, whole, whole != nullptr ? std::nullopt : state.retired.find_newest(name));
}

AppList::AppList(const State& state, const AppFilter& wanted) : state_(state) {
  state.retired.for_each([&](RetiredApps::Place place) {
    const AppBrief app = state.retired.brief(place);
    if (!wanted || wanted(app)) entries_.push_back({app.id, place});
  });
  for (const auto& [id, app] : state.apps) {
    if (!wanted || wanted(brief_of(app))) entries_.push_back({id});
  }
  std::ranges::sort(entries_, {}, &Entry::id);
}

void AppList::reverse() { std::ranges::reverse(entries_); }

void AppList::cut(std::size_t offset, std::size_t limit) {
  entries_.erase(entries_.begin(), entries_.begin() + static_cast<std::ptrdiff_t>(std::min(offset, size())));
  entries_.resize(std::min(limit, size()));
}

void AppList::for_each(const std::function<void(const App&)>& visit) const {
  for (std::size_t first = 0; first < size(); first += kAppsReadAtOnce) {
    const auto batch = std::span(entries_).subspan(first, std::min(kAppsReadAtOnce, size() - first));
    std::vector<RetiredApps::Place> places;
    for (const Entry& entry : batch) {
      if (state_.find_app(entry.id) == nullptr) places.push_back(entry.place);
    }
    std::ranges::sort(places);
    std::vector<AppRecord> records = read_retired(state_.retired, places);
    for (const Entry& entry : batch) {
      if (const App* whole = state_.find_app(entry.id)) {
        visit(*whole);
      } else {
        visit(App{std::move(records[std::ranges::lower_bound(places, entry.place) - places.begin()])});
      }
    }
  }
}

std::optional<Time> next_app_expiry(const State& state) {
  Time next = state.finished_apps.empty() ? Time::max() : state.finished_apps.begin()->first;
  for (const RetiredApps::Shelf& shelf : state.retired.shelves()) next = std::min(next, shelf.next_expiry);
  return next == Time::max() ? std::nullopt : std::optional(next);
}

std::vector<AppId> apps_to_expire(const State& state, Time now, std::size_t limit) {
  std::vector<std::pair<Time, AppId>> due;
  for (const std::pair<Time, AppId>& entry : state.finished_apps) {
    if (entry.first > now || due.size() == limit) break;
    due.push_back(entry);
  }
  for (const RetiredApps::Shelf& shelf : state.retired.shelves()) {
    // Once there are enough, only an earlier one can take a place.
    const Time until = !due.empty() && due.size() == limit ? due.back().first : now;
    if (shelf.next_expiry > until) continue;
    const auto sorted = std::ssize(due);
    const AppBlock& block = *shelf.block;
    for (std::size_t slot = shelf.first; slot < block.size() && block.expiries()[slot] <= until; ++slot) {
      if (shelf.gone[slot] == 0) due.emplace_back(block.expiries()[slot], block.ids()[slot]);
    }
    std::inplace_merge(due.begin(), due.begin() + sorted, due.end());
    due.resize(std::min(due.size(), limit));
  }
  std::vector<AppId> ids;
  ids.reserve(due.size());
  for (const auto& [time, id] : due) ids.push_back(id);
  return ids;
}

}  // namespace rota
