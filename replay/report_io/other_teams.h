#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "replay/report_io/document.h"

namespace rota::audit {

// What a member is told in place of the rows that are outside their scope: totals, and no name.
class OtherTeams {
 public:
  struct Count {
    std::int64_t applications = 0;
    std::int64_t pods = 0;
    std::int64_t foreign_pods = 0;  // Of other schedulers.

    std::int64_t total() const { return applications + pods + foreign_pods; }
  };

  // "2 applications of other teams" and the words for `one` or for `many`, about the table of that key. It says
  // nothing of a count of none.
  void tell(std::string_view about, const Count& count, std::string_view one, std::string_view many,
            std::string_view rest = {});

  void add_to(Document& document) const;

 private:
  Table table_{.key = "otherTeams", .title = "Other teams", .columns = {"about", "summary"}, .only_in_json = {"about"}};
};

}  // namespace rota::audit
