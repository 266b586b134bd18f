#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/config/section.h"
#include "engine/model/configuration.h"

// The readers of a partition's parts. Each validates what it reads, and throws InputError.

namespace rota {

struct ConfiguredQueues {
  std::vector<QueueConfig> queues;                     // Every parent before its children.
  std::set<std::string, std::less<>> flagged_parents;  // Root, and those that say `parent: true`.
};

ConfiguredQueues read_queue_tree(const Section& partition);

std::vector<PlacementRule> read_placement_rules(const Section& rules, const ConfiguredQueues& tree);

// A queue's own properties, with a warning for each that will not be obeyed.
Labels read_properties(const Section& properties);
// What a configured child takes over from a parent with these properties.
Labels inheritable(const Labels& properties);
QueuePolicy policy_from(const Labels& properties, bool leaf);
// Warns of those of its own that need another which a leaf with this policy lacks.
void check_leaf_properties(const Section& properties, const QueuePolicy& policy);

// The user and group limits that hold on a queue's subtree, its ancestors' included.
class LimitScopes {
 public:
  // The parent's must outlive this. Null for root.
  explicit LimitScopes(const LimitScopes* parent) : parent_(parent) {}

  // Reads a queue's limits and takes them in.
  std::vector<Limit> read(const Section& limits, const QueueConfig& queue);

 private:
  struct Bound {
    std::string queue;
    QueueQuota quota;
  };
  using Bounds = std::map<std::string, Bound, std::less<>>;

  const Bound* inherited(Bounds LimitScopes::* bounds, std::string_view name) const;
  void take_in(const Section& name, Bounds LimitScopes::* bounds, const Limit& limit, const std::string& queue);

  const LimitScopes* parent_;
  Bounds users_;
  Bounds groups_;
};

// Fails with "WHAT of 4 vcore is above BOUND_NAME of 2" if a resource that both list is above its bound.
void check_within(const Section& where, std::string_view what, const Resources& amounts, std::string_view bound_name,
                  const Resources& bound);

// `own`, and from `outer` the resources that it does not list.
Resources filled_from(Resources own, const Resources& outer);

}  // namespace rota
