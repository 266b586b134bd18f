#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_set>

#include "replay/audit/transition.h"
#include "replay/report_io/document.h"

namespace rota::audit {

// Sums up the transitions of the first `limit` applications, and of as many pods. The others are counted.
class Journeys {
 public:
  explicit Journeys(std::size_t limit) : limit_(limit) {}

  void add(Seq seq, const Transition& transition);

  Table of_apps() const;
  Table of_pods() const;

 private:
  struct Journey {
    std::string name;
    std::string owner;  // An application's last queue, or a pod's application.
    std::string_view from;
    std::string_view to;
    std::string node;
    std::int64_t transitions = 0;
  };
  struct Travellers {
    std::map<Seq, Journey> kept;
    std::unordered_set<Seq> under_way;  // Those that are left out, and may move again.
    std::int64_t left_out = 0;
  };

  void add(Travellers& travellers, Seq id, std::string_view owner, const Transition& transition, bool is_last) const;

  std::size_t limit_;
  Travellers apps_;
  Travellers pods_;
};

}  // namespace rota::audit
