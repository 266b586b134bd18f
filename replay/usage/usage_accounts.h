#pragma once

#include <string>
#include <vector>

#include "engine/queues/scope.h"
#include "replay/usage/usage.h"

namespace rota::audit {

// Finds the row of a sheet that something belongs to, and adds time to it.
class UsageAccounts {
 public:
  // All three must outlive it.
  UsageAccounts(const UsageOptions& options, const Scope& scope, UsageSheet& sheet)
      : options_(options), scope_(scope), sheet_(sheet) {}

  // For a pod of ours.
  GroupUsage& row_at(const Circumstances& at, Time time);
  // The part of that time which lies in the window. Idle is a node's capacity, and negative for what is taken from it.
  // The amounts give the model.
  void charge(Circumstances at, Share share, const Resources& amounts, Time from, Time to);
  // Sorts the waits, and makes the parents' rows.
  void close();

 private:
  GroupUsage& row_in(ByName<GroupUsage>& rows, const Circumstances& at, Time time);
  // The price of `priced_as` goes before that of the resource.
  void spread(const Circumstances& at, Share share, const Resources& amounts, std::string_view priced_as, Time from,
              Time to);
  void enter(GroupUsage& row, Share share, const Resources& amounts, std::string_view priced_as, Amount milliseconds,
             const Labels& node);
  void roll_up();

  const UsageOptions& options_;
  const Scope& scope_;
  UsageSheet& sheet_;
  std::vector<std::string> values_;  // These two are kept for their memory.
  std::string name_;
  const ByName<GroupUsage>* last_rows_ = nullptr;
  GroupUsage* last_row_ = nullptr;
};

}  // namespace rota::audit
