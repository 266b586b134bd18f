#pragma once

#include <map>
#include <optional>
#include <string>

#include "engine/loop/attempts.h"
#include "engine/model/catalog.h"

namespace rota {

// Rota answers for Volcano's PodGroups only if it serves this name, so that it never competes with Volcano.
inline constexpr std::string_view kVolcanoScheduler = "volcano";

// Keeps `status.phase` on Volcano's PodGroups, for which some operators wait before they create any pod: Inqueue at
// once, and Running when the minimum is bound.
class GroupPhases : public Observer {
 public:
  GroupPhases(Journal& journal, const Catalog& catalog, TicketRoll& tickets)
      : journal_(journal), catalog_(catalog), attempts_(journal, tickets) {}

  // False if the answer is to someone else's write.
  bool receive(const Answered& answer);
  void dispatch();
  std::optional<Time> next_due() const { return attempts_.next_due(); }

  void pod_changed(const Pod& pod, const PodBefore& before) override;
  void group_changed(const PodGroup& group) override;
  void catalog_changed(Kind kind, std::string_view key) override;

 private:
  bool has_its_minimum_bound(const Metadata& object) const;
  // Empty if the one that it has will do.
  std::string_view phase_due(const VolcanoGroupObject& object) const;

  Journal& journal_;
  const Catalog& catalog_;
  Attempts<std::string> attempts_;  // By the object's key, as is the next.
  // The version that a write under way or done has replaced. Nothing more is sent until the watch has another.
  std::map<std::string, std::string, std::less<>> replaced_;
  bool is_refused_ = false;  // The last answer was a refusal, of which the operator has been told.
};

}  // namespace rota
