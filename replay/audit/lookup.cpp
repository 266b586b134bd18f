#include "replay/audit/lookup.h"

#include <fmt/core.h>

#include <functional>

#include "engine/projector/all_apps.h"
#include "replay/audit/errors.h"
#include "replay/audit/log_progress.h"
#include "replay/audit/text.h"

namespace rota::audit {
namespace {

// The name of the application or pod that the event defines; empty if it is of another kind.
using NameOf = std::string (*)(const Event&);

std::string submitted_name(const Event& event) {
  const auto* submitted = std::get_if<AppSubmitted>(&event);
  return submitted != nullptr ? submitted->spec->id : "";
}

std::string added_name(const Event& event) {
  const auto* added = std::get_if<PodAdded>(&event);
  return added != nullptr ? qualified_name(added->spec) : "";
}

void read_up_to(FrameStream frames, Seq last, const std::function<void(const Frame&)>& read) {
  try {
    for (auto frame = frames.next(); frame && frame->first_seq <= last; frame = frames.next()) read(*frame);
  } catch (const DamagedLog& damage) {
    if (damage.first_bad_seq() <= last) throw;
  }
}

// `matches` has been offered the names that the log's base holds.
[[noreturn]] void fail_to_find(const Search& search, std::string_view kind, std::string_view name, NameOf name_in,
                               NearMatches& matches) {
  const LogInfo& info = search.log.info();
  LogProgress progress(search.log.view(), info.base_seq, search.last, search.output);
  read_up_to(search.log.frames_from(info.base_seq + 1), search.last, [&](const Frame& frame) {
    for (const Event& event : frame.events) {
      if (const std::string logged = name_in(event); !logged.empty()) matches.offer(logged);
    }
    progress.reach(last_seq(frame));
  });
  const std::string when = search.last == info.last_seq ? "" : fmt::format(" up to sequence number {}", search.last);
  throw NotInLog(fmt::format("the log has no {} '{}'{}{}", kind, printable(name), when, matches.clause()));
}

Story story_of(const Search& search, AppId app, PodId focus) {
  Story story(app, focus, search.limit);
  if (static_cast<Seq>(app) <= search.log.info().base_seq) story.start_from(search.definitions.base());
  read_up_to(search.log.frames_of_app(search.definitions.app(app)->id), search.last,
             [&story](const Frame& frame) { story.read(frame); });
  return story;
}

}  // namespace

Finding find_app(const Search& search, std::string_view id) {
  // The frames since the last snapshot have no index, so they are read only once.
  std::optional<Story> story;
  std::vector<Seq> earlier;
  read_up_to(search.log.frames_of_app(id), search.last, [&](const Frame& frame) {
    for (std::size_t index = 0; index < frame.events.size(); ++index) {
      if (submitted_name(frame.events[index]) != id) continue;
      if (story) earlier.push_back(static_cast<Seq>(story->app().id));
      story.emplace(AppId{frame.first_seq + index}, PodId::None, search.limit);
    }
    if (story) story->read(frame);
  });
  if (story) return {std::move(*story), std::move(earlier)};

  const State& base = search.definitions.base();
  if (const auto app = recall_app(base, id)) return {story_of(search, app->id, PodId::None)};
  NearMatches matches(id);
  for_each_brief(base, [&matches](const AppBrief& app) { matches.offer(app.name); });
  fail_to_find(search, "application", id, submitted_name, matches);
}

Finding find_pod(const Search& search, std::string_view name) {
  const std::string full = (name.find('/') == std::string_view::npos ? "default/" : "") + std::string(name);
  const std::size_t slash = full.find('/');
  AppId app{};
  std::vector<Seq> pods;
  read_up_to(search.log.frames_adding_pod(full.substr(0, slash), full.substr(slash + 1)), search.last,
             [&](const Frame& frame) {
               for (std::size_t index = 0; index < frame.events.size(); ++index) {
                 if (added_name(frame.events[index]) != full) continue;
                 app = std::get<PodAdded>(frame.events[index]).app;
                 pods.push_back(frame.first_seq + index);
               }
             });
  if (!pods.empty()) return {story_of(search, app, PodId{pods.back()}), {pods.begin(), pods.end() - 1}};

  NearMatches matches(name);
  for (const Pod* pod : search.definitions.base().pods_in_log_order()) {
    if (pod->app == nullptr) continue;
    if (qualified_name(pod->spec) == full) return {story_of(search, pod->app_id, pod->id)};
    matches.offer(qualified_name(pod->spec));
  }
  fail_to_find(search, "pod", full, added_name, matches);
}

}  // namespace rota::audit
