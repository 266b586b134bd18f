#pragma once

#include <string>
#include <string_view>

// The names of a chapter's sections.

namespace rota::chronicle {

inline constexpr std::string_view kNamesSection = "names";            // For read_names().
inline constexpr std::string_view kHappeningsSection = "happenings";  // Packed Happenings.
inline constexpr std::string_view kOutagesSection = "outages";        // Packed Outages.
inline constexpr std::string_view kTrackPrefix = "track ";

// For read_track().
inline std::string track_section(std::string_view queue) { return std::string(kTrackPrefix).append(queue); }

}  // namespace rota::chronicle
