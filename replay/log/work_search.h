#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/queues/scope.h"
#include "replay/log/log_reader.h"

// Finds applications, expired ones too, by any name that people know: the id, the usual name labels, their pods' owners
// and their pods. A name outside the scope finds nothing.

namespace rota {

// How well a name matches, the best first. Only the first minds case.
enum class Likeness : std::uint8_t { Id, IdInAnyCase, Name, Part };

// As it was at the query's point.
struct FoundWork {
  AppId instance{};
  std::string id;
  std::string known_as;
  std::string name_space;
  std::string user;
  std::string queue;
  Time submitted;
  std::optional<Time> finished;
  std::optional<Outcome> outcome;
  std::optional<Seq> expired_at;
  Likeness likeness = Likeness::Part;
  std::string matched;  // The name that did. A pod's is NAMESPACE/NAME.
  PodId pod{};          // If it was a pod's; the newest of those that match as well.
};

struct WorkQuery {
  // As for NamePattern. With a slash, they are compared with a pod's NAMESPACE/NAME. Empty ones find all.
  std::string_view words;
  Seq until = 0;  // The end of a frame.
  const Scope& scope = Scope::everything();
  std::function<bool(const FoundWork&)> wanted;
  std::size_t offset = 0;
  std::size_t limit = std::numeric_limits<std::size_t>::max();
  Likeness least = Likeness::Part;
  bool only_pods = false;              // No other name counts.
  bool with_users_and_queues = false;  // Those count too, as a Part.
  std::function<void(Seq)> progress;   // Of a fold, where the index does not reach.
};

struct WorkFound {
  std::vector<FoundWork> page;  // By likeness, and then the newest first.
  std::size_t total = 0;
};

// Throws InputError for bad words.
WorkFound find_work(const LogReader& log, const WorkQuery& query);

// Each name that find_work() would compare, with repeats. It heeds the query's point, scope and progress.
void for_each_work_name(const LogReader& log, const WorkQuery& query,
                        const std::function<void(std::string_view name, bool is_of_pod)>& visit);

}  // namespace rota
