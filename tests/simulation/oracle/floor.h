#pragma once

#include <functional>
#include <vector>

#include "tests/simulation/oracle/picture.h"

namespace rota::oracle {

// A flag for each resource.
using Lack = std::array<bool, 2>;

// Which limits are looked at.
struct Scope {
  int top_queue = kRoot;  // The maxima from the leaf up to this queue.
  bool nodes = true;
  bool user_limits = true;
};

// Pods on nodes and in queues, to try things on. It is the oracle's whole model of what fits, and searches by trying
// every node for every member.
class Floor {
 public:
  // With the pods on nodes for which `is_there` holds, and those that have preempted, on the nodes that they won.
  Floor(const Picture& picture, const std::function<bool(const SeenPod&)>& is_there);
  static Floor as_it_is(const Picture& picture);
  // Once those that are leaving have gone.
  static Floor settled(const Picture& picture);

  void add(const SeenPod& pod, int node);
  void add(const Work& work, const Seats& seats);
  void remove(const SeenPod& pod);

  const Amounts& used_in(int queue) const { return in_queues_[queue]; }
  Lack lack_under_max(const Work& work, int queue) const;
  bool is_at_user_limit(const Work& work) const;
  bool has_headroom(const Work& work, const Scope& scope = {}) const;
  Lack lack_on_nodes(const Work& work, const Seats& seats) const;
  // With the rest of its set, in one domain of the level that it requires.
  bool is_in_its_domain(const SeenPod& pod, int node) const;
  // Room, selector, domain and anti-affinity. Taking a pod away never makes this false.
  bool admits(const SeenPod& pod, int node) const;
  bool meets_affinity(const SeenPod& pod, int node) const;
  // The lowest queue whose guarantee covers the work, or kNone.
  int entitling_queue(const Work& work) const;

  bool fits(const Work& work, const Scope& scope = {});
  // Whether `test` holds for some way to seat the work. While it is called, the work is on the floor.
  bool can_seat(const Work& work, const std::function<bool(const Seats&)>& test);
  // Affinity is left out, so if this fails it also fails with more pods there.
  bool might_fit(const Work& work);

 private:
  struct Occupant {
    const SeenPod* pod = nullptr;
    int node = 0;
  };

  void count(const Occupant& occupant, int sign);
  bool share_domain(const Term& term, int node, int other) const;
  bool seat_rest(const Work& work, Seats& seats, bool with_affinity, const std::function<bool(const Seats&)>& test);

  const Picture* picture_;
  std::vector<Occupant> occupants_;
  std::array<Amounts, kMostNodes> on_nodes_{};
  std::array<Amounts, kQueues> in_queues_{};
  std::array<std::array<int, kUsers>, kQueues> cores_of_users_{};
};

}  // namespace rota::oracle
