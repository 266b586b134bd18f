#include "replay/explain/lookup.h"

#include <fmt/core.h>

#include <functional>
#include <map>

#include "engine/projector/all_apps.h"
#include "replay/audit/log_progress.h"
#include "replay/report_io/errors.h"
#include "replay/report_io/text.h"

namespace rota::audit {
namespace {

constexpr std::size_t kMostNamesakes = 10;

enum class Sought : std::uint8_t { App, Pod };

void read_up_to(FrameStream frames, Seq last, const std::function<void(const Frame&)>& read) {
  try {
    for (auto frame = frames.next(); frame && frame->first_seq <= last; frame = frames.next()) read(*frame);
  } catch (const DamagedLog& damage) {
    if (damage.first_bad_seq() <= last) throw;
  }
}

[[noreturn]] void fail_to_find(const Search& search, std::string_view what, std::string_view near_matches = {}) {
  const bool is_at_head = search.last == search.log.info().last_seq;
  const std::string when = is_at_head ? "" : fmt::format(" up to sequence number {}", search.last);
  throw NotInLog(fmt::format("the log has no {}{}{}", what, when, near_matches));
}

Finding story_of(const Search& search, AppId app, PodId focus) {
  Finding found{Story(app, focus, search.limit, search.output.scope())};
  if (static_cast<Seq>(app) <= search.log.info().base_seq) found.story.start_from(search.definitions.base());
  read_up_to(search.log.frames_of_app(search.definitions.app(app)->id), search.last, [&found](const Frame& frame) {
    found.story.read(frame);
    found.calm.note(frame);
  });
  return found;
}

std::optional<Finding> if_seen(Finding found) {
  return found.story.is_seen() ? std::optional(std::move(found)) : std::nullopt;
}

// The newest application of this id that was submitted by `newest`.
std::optional<Finding> app_with_id(const Search& search, std::string_view id, Seq newest) {
  // The frames since the last snapshot have no index, so they are read only once.
  std::optional<Story> story;
  std::vector<Seq> earlier;
  Calm calm;
  read_up_to(search.log.frames_of_app(id), search.last, [&](const Frame& frame) {
    for (Seq seq = frame.first_seq; seq <= std::min(last_seq(frame), newest); ++seq) {
      const auto* submitted = std::get_if<AppSubmitted>(&frame.events[seq - frame.first_seq]);
      if (submitted == nullptr || submitted->spec->id != id) continue;
      if (story && story->is_seen()) earlier.push_back(static_cast<Seq>(story->app().id));
      story.emplace(AppId{seq}, PodId::None, search.limit, search.output.scope());
    }
    if (story) story->read(frame);
    calm.note(frame);
  });
  if (story && story->is_seen())
    return Finding{.story = std::move(*story), .earlier = std::move(earlier), .calm = calm};
  if (!earlier.empty()) return app_with_id(search, id, earlier.back());
  const auto app = recall_app(search.definitions.base(), id);
  return app ? if_seen(story_of(search, app->id, PodId::None)) : std::nullopt;
}

// Tells which pods the scope has. It reads the story of an application only if that might lie in a subtree, and once.
class PodSieve {
 public:
  explicit PodSieve(const Search& search) : search_(search), scope_(search.output.scope()) {}

  bool passes(AppId app, const PodSpec& pod) {
    if (scope_.is_everything() || scope_.owns(*search_.definitions.app(app), pod)) return true;
    if (scope_.subtrees().empty()) return false;
    const auto [entry, is_new] = is_covered_.try_emplace(app);
    if (is_new) entry->second = scope_.covers(story_of(search_, app, PodId::None).story.app().queue_path);
    return entry->second;
  }

 private:
  const Search& search_;
  const Scope& scope_;
  std::map<AppId, bool> is_covered_;
};

// Likewise. `name` has a slash.
std::optional<Finding> pod_with_name(const Search& search, const std::string& name, Seq newest) {
  const std::size_t slash = name.find('/');
  PodSieve sieve(search);
  AppId app{};
  std::vector<Seq> pods;
  read_up_to(search.log.frames_adding_pod(name.substr(0, slash), name.substr(slash + 1)), newest,
             [&](const Frame& frame) {
               for (Seq seq = frame.first_seq; seq <= std::min(last_seq(frame), newest); ++seq) {
                 const auto* added = std::get_if<PodAdded>(&frame.events[seq - frame.first_seq]);
                 if (added == nullptr || qualified_name(added->spec) != name) continue;
                 if (!sieve.passes(added->app, added->spec)) continue;
                 app = added->app;
                 pods.push_back(seq);
               }
             });
  if (!pods.empty()) {
    Finding found = story_of(search, app, PodId{pods.back()});
    found.earlier.assign(pods.begin(), pods.end() - 1);
    return found;
  }
  for (const Pod* pod : search.definitions.base().pods_in_log_order()) {
    if (pod->app == nullptr || qualified_name(pod->spec) != name) continue;
    if (sieve.passes(pod->app_id, pod->spec)) return story_of(search, pod->app_id, pod->id);
  }
  return std::nullopt;
}

std::optional<Finding> app_numbered(const Search& search, AppId app) {
  const auto seq = static_cast<Seq>(app);
  if (seq == 0 || seq > search.last || !search.definitions.app(app)) return std::nullopt;
  if (seq <= search.log.info().base_seq) return if_seen(story_of(search, app, PodId::None));
  std::optional<Finding> found = app_with_id(search, search.definitions.app(app)->id, seq);
  return found && found->story.app().id == app ? std::move(found) : std::nullopt;
}

std::optional<Finding> pod_numbered(const Search& search, PodId pod) {
  const auto seq = static_cast<Seq>(pod);
  if (seq == 0 || seq > search.last) return std::nullopt;
  const std::optional<PodAdded> added = search.definitions.pod(pod);
  if (!added) return std::nullopt;
  std::optional<Finding> found = pod_with_name(search, qualified_name(added->spec), seq);
  return found && found->story.focus() == pod ? std::move(found) : std::nullopt;
}

// For a name that the index's keys do not know. `shown` is what an error calls it.
Finding find_by_any_name(const Search& search, Sought sought, std::string_view name, std::string_view shown) {
  const bool seeks_pod = sought == Sought::Pod;
  LogProgress progress(search.log.view(), search.log.info().base_seq, search.last, search.output);
  const WorkQuery query{.words = name,
                        .until = search.last,
                        .scope = search.output.scope(),
                        .limit = 1 + kMostNamesakes,
                        .least = Likeness::Name,
                        .only_pods = seeks_pod,
                        .progress = [&progress](Seq seq) { progress.reach(seq); }};
  if (const WorkFound all = find_work(search.log, query); all.total > 0) {
    const FoundWork& best = all.page.front();
    if (auto found = seeks_pod ? pod_numbered(search, best.pod) : app_numbered(search, best.instance)) {
      found->others.assign(all.page.begin() + 1, all.page.end());
      found->others_left_out = all.total - all.page.size();
      return std::move(*found);
    }
  }
  NearMatches matches(name);
  for_each_work_name(search.log, query, [&](std::string_view each, bool is_of_pod) {
    if (is_of_pod == seeks_pod) matches.offer(each);
  });
  fail_to_find(search, fmt::format("{} '{}'", seeks_pod ? "pod" : "application", printable(shown)), matches.clause());
}

}  // namespace

Finding find_app(const Search& search, std::string_view name) {
  if (std::optional<Finding> found = app_with_id(search, name, search.last)) return std::move(*found);
  return find_by_any_name(search, Sought::App, name, name);
}

Finding find_pod(const Search& search, std::string_view name) {
  const std::string full = (name.find('/') == std::string_view::npos ? "default/" : "") + std::string(name);
  if (std::optional<Finding> found = pod_with_name(search, full, search.last)) return std::move(*found);
  return find_by_any_name(search, Sought::Pod, name, full);
}

Finding find_instance(const Search& search, AppId app) {
  if (std::optional<Finding> found = app_numbered(search, app)) return std::move(*found);
  fail_to_find(search, fmt::format("application {}", static_cast<Seq>(app)));
}

Finding find_pod_instance(const Search& search, PodId pod) {
  if (std::optional<Finding> found = pod_numbered(search, pod)) return std::move(*found);
  fail_to_find(search, fmt::format("pod {}", static_cast<Seq>(pod)));
}

}  // namespace rota::audit
