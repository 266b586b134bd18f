#include "replay/report_io/other_teams.h"

#include <fmt/format.h>

#include <vector>

namespace rota::audit {

void OtherTeams::tell(std::string_view about, const Count& count, std::string_view one, std::string_view many,
                      std::string_view rest) {
  if (count.total() == 0) return;
  std::vector<std::string> parties;
  const auto name = [&parties](std::int64_t number, std::string_view noun, std::string_view whose) {
    if (number > 0) parties.push_back(fmt::format("{} {}{} of other {}", number, noun, number == 1 ? "" : "s", whose));
  };
  name(count.applications, "application", "teams");
  name(count.pods, "pod", "teams");
  name(count.foreign_pods, "pod", "schedulers");
  table_.rows.push_back({about, fmt::format("{} {}{}{}", fmt::join(parties, " and "), count.total() == 1 ? one : many,
                                            rest.empty() ? "" : " ", rest)});
}

void OtherTeams::add_to(Document& document) const {
  if (!table_.rows.empty()) document.add(table_);
}

}  // namespace rota::audit
