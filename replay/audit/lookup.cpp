#include "replay/audit/lookup.h"

#include <fmt/core.h>

#include "replay/audit/errors.h"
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

void offer_logged_names(const LogReader& log, Seq last, NameOf name_in, NearMatches& matches, Output& output) {
  const Seq base = log.info().base_seq;
  read_up_to(log.frames_from(base + 1), last, [&](const Frame& frame) {
    for (const Event& event : frame.events) {
      if (const std::string name = name_in(event); !name.empty()) matches.offer(name);
    }
    output.progress(last_seq(frame) - base, last - base);
  });
}

[[noreturn]] void fail_to_find(const LogReader& log, std::string_view kind, std::string_view name, Seq last,
                               const NearMatches& matches) {
  const std::string when = last == log.info().last_seq ? "" : fmt::format(" up to sequence number {}", last);
  throw NotInLog(fmt::format("the log has no {} '{}'{}{}", kind, printable(name), when, matches.clause()));
}

}  // namespace

void read_up_to(FrameStream frames, Seq last, const std::function<void(const Frame&)>& read) {
  try {
    for (std::optional<Frame> frame; (frame = frames.next()) && frame->first_seq <= last;) read(*frame);
  } catch (const DamagedLog& damage) {
    if (damage.first_bad_seq() <= last) throw;
  }
}

Sighting find_app(const LogReader& log, Definitions& definitions, std::string_view id, Seq last, Output& output) {
  std::vector<Seq> instances;
  read_up_to(log.frames_of_app(id), last, [&](const Frame& frame) {
    for (std::size_t index = 0; index < frame.events.size(); ++index) {
      if (submitted_name(frame.events[index]) == id) instances.push_back(frame.first_seq + index);
    }
  });
  if (instances.empty()) {
    if (const App* app = definitions.base().find_app(id)) return {app->id, std::string(id)};
    NearMatches matches(id);
    for (const auto& [instance, app] : definitions.base().apps) matches.offer(app.spec->id);
    offer_logged_names(log, last, submitted_name, matches, output);
    fail_to_find(log, "application", id, last, matches);
  }
  const AppId newest{instances.back()};
  instances.pop_back();
  return {newest, std::string(id), PodId::None, std::move(instances)};
}

Sighting find_pod(const LogReader& log, Definitions& definitions, std::string_view name, Seq last, Output& output) {
  const std::string full =
      name.find('/') == std::string_view::npos ? "default/" + std::string(name) : std::string(name);
  const std::size_t slash = full.find('/');
  Sighting found;
  const auto sight = [&found](AppId app, PodId pod) {
    if (found.pod != PodId::None) found.earlier.push_back(static_cast<Seq>(found.pod));
    found.app = app;
    found.pod = pod;
  };
  read_up_to(log.frames_adding_pod(full.substr(0, slash), full.substr(slash + 1)), last, [&](const Frame& frame) {
    for (std::size_t index = 0; index < frame.events.size(); ++index) {
      const Event& event = frame.events[index];
      if (added_name(event) == full) sight(std::get<PodAdded>(event).app, PodId{frame.first_seq + index});
    }
  });
  if (found.pod == PodId::None) {
    NearMatches matches(name);
    for (const Pod* pod : definitions.base().pods_in_log_order()) {
      if (pod->app == nullptr) continue;
      matches.offer(qualified_name(pod->spec));
      if (qualified_name(pod->spec) == full) sight(pod->app_id, pod->id);
    }
    if (found.pod == PodId::None) {
      offer_logged_names(log, last, added_name, matches, output);
      fail_to_find(log, "pod", full, last, matches);
    }
  }
  found.app_name = definitions.app(found.app)->id;
  return found;
}

}  // namespace rota::audit
