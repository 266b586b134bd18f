#include "replay/log/chapter.h"

#include "replay/chronicle/happenings.h"

namespace rota::chronicle {

void Chapter::before_event(const State& state, Seq /*seq*/, const Event& event) {
  is_within_frame_ = true;
  outage_watch_.before_event(state, event);
  record_happening(happenings_, state, event);
  levels_.before_event(state, event);
}

void Chapter::after_event(const State& state, Seq /*seq*/, const Event& event) {
  names_.after_event(state, event);
  levels_.after_event(state, event);
}

void Chapter::after_frame(const State& state) {
  if (const std::optional<Outage> outage = outage_watch_.after_frame(state)) Packer(outages_).put(*outage);
  levels_.after_frame(state);
  last_ = state.seq;
  is_within_frame_ = false;
}

std::string_view Chapter::section(std::string_view name) const {
  if (name == kNamesSection) return names_.section();
  if (name == kHappeningsSection) return happenings_;
  if (name == kOutagesSection) return outages_;
  ROTA_CHECK(name.starts_with(kTrackPrefix), "no chapter has such a section");
  const auto track = levels_.tracks().find(name.substr(kTrackPrefix.size()));
  return track != levels_.tracks().end() ? track->second.section() : std::string_view();
}

std::map<std::string, std::string_view> Chapter::sections() const {
  std::map<std::string, std::string_view> all;
  for (const std::string_view name : {kNamesSection, kHappeningsSection, kOutagesSection}) {
    all.emplace(name, section(name));
  }
  for (const auto& [path, track] : levels_.tracks()) all.emplace(track_section(path), track.section());
  return all;
}

}  // namespace rota::chronicle
