#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "replay/activity/activity.h"
#include "replay/report_io/document.h"

namespace rota::audit {

// An entry of the activity as it is shown. The Activity must outlive it.
class ActivityItem {
 public:
  ActivityItem(const Activity& activity, const ActivityEntry& entry);

  std::string message() const;

  static Table empty_table();
  std::vector<Cell> row() const;
  void write(JsonWriter& json) const;

 private:
  struct Share {
    chronicle::Party app;  // Those that are hidden are one, with no name.
    std::int64_t pods = 0;
  };

  std::string pods_in_words() const;
  std::string preemption_in_words() const;
  std::string config_in_words() const;
  std::string command_in_words() const;
  void write_preemption(JsonWriter& json) const;

  const ActivityEntry& entry_;
  Happening first_;
  std::int64_t placeholders_ = 0;
  std::vector<Share> shares_;  // The largest first.
  chronicle::Party subject_;   // What all the parts have in common.
};

}  // namespace rota::audit
