#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/nodes/domain_tree.h"

namespace rota {

// At one listed level, summed over an application's sets.
struct LevelSpan {
  std::string level;
  std::int64_t span = 0;    // The domains that the standing members occupy.
  std::int64_t excess = 0;  // That, less the fewest that could hold them with all batch work gone.
};

// Where the standing members of one set are.
struct SetPlaces {
  struct Place {
    std::string path;                 // "b1/r1".
    std::vector<const Pod*> members;  // In rank order.
  };

  const PodGroup* group = nullptr;  // Null for placeholders and their real pods, and for a pod in no gang.
  std::string name;                 // "role worker", "group NAME", or empty.
  std::string level;                // The narrowest label of its levels; the node's if it has no other.
  std::vector<Place> places;        // By path.
};

struct Fragmentation {
  std::string level;
  std::string resource;
  double fraction = 0;  // Of what is free, the part in domains where some is in use.
};

// What views say of the topology. It keeps what it has worked out, so one should serve all applications of a view. It
// is valid until the state changes. Only pods that ask for a topology are in a set.
class TopologyFigures {
 public:
  explicit TopologyFigures(const State& state) : state_(state) {}

  // One for each listed level. Empty if no member of a set stands.
  std::vector<LevelSpan> spans_of(const App& app);
  // The sets of which a member stands, the oldest first.
  std::vector<SetPlaces> places_of(const App& app);
  // By listed level, then by each resource that an uncordoned node has.
  std::vector<Fragmentation> fragmentation();

 private:
  // What each domain of a level could hold with all batch work gone, as running totals from the roomiest on.
  struct Capacities {
    std::vector<Amount> seats;
    ByName<std::vector<Amount>> amounts;
  };

  const DomainTree& tree_of(const LevelList& levels);
  const Capacities& capacities_for(const Pod& pod, const DomainTree& tree, Depth depth);
  std::optional<std::int64_t> fewest_domains(const std::vector<const Pod*>& members, const DomainTree& tree,
                                             Depth depth);
  const Resources& room_without_batch_work(const Node& node);

  const State& state_;
  std::map<LevelList, DomainTree> trees_;
  std::map<std::pair<ShapeId, Depth>, Capacities> capacities_;
  boost::unordered_flat_map<NodeId, Resources> rooms_;
};

}  // namespace rota
