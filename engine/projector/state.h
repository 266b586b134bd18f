#pragma once

#include <boost/container/flat_map.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/id_table.h"
#include "engine/model/text_index.h"
#include "engine/projector/records.h"
#include "engine/projector/retired_apps.h"
#include "engine/projector/samples.h"

// The fold of the log. Only apply() changes it; everything else takes it as const. Each entity is its record plus
// links and sums that follow from the records. An entity stays at one address for its life, even if the State moves.
// An application may leave at the end of any frame from a minute after it has finished: see retirement.h.

namespace rota {

struct Pod;
struct App;
struct Meters;
struct QueueMeters;

template <typename T>
using ByName = std::map<std::string, T, std::less<>>;

// What the unfinished applications of a queue's subtree hold, or those of one user or group in it.
struct Usage {
  Resources allocated;   // Placeholders and terminating pods included.
  Resources pending;     // Placeholders included.
  Resources preempting;  // The part of `allocated` that victims still hold.
  std::int64_t apps = 0;
  std::int64_t running_apps = 0;  // Starting or Running.
  std::int64_t slots = 0;         // Applications that count against `maxapplications`.
  bool operator==(const Usage&) const = default;
};

struct Shape : ShapeRecord {
  std::int64_t live_pods = 0;
};

struct Node : NodeRecord {
  Resources allocated;                                  // By our pods.
  Resources occupied;                                   // By foreign pods.
  std::vector<const Pod*> pods;                         // All that hold it, in log order.
  std::vector<PodId> pod_ids;                           // Theirs, so that finding a place in the order reads no pod.
  std::vector<const Pod*> reserved;                     // Pending pods that reserve it, in log order.
  boost::container::flat_map<GroupId, Resources> held;  // For the successors of lost members.

  const std::string& name() const { return spec.name; }
  // Negative where it is overcommitted.
  Resources available() const {
    Resources free = spec.allocatable;
    free -= allocated;
    free -= occupied;
    return free;
  }
};

struct Queue : QueueRecord {
  Queue* parent = nullptr;
  std::map<std::string_view, const Queue*> children;  // By path.
  std::map<AppId, const App*> apps;                   // Its own unfinished ones.
  Usage usage;
  ByName<Usage> users;
  ByName<Usage> groups;
  CountBy<AppState> apps_by_state{};  // Of `apps`.
  QueueMeters* meters = nullptr;      // Null unless fair share or a budget concerns it.

  const std::string& path() const { return config->path; }
  const QueueQuota& quota() const { return config->quota; }
  const QueuePolicy& policy() const { return config->policy; }
  bool is_empty() const { return apps.empty() && children.empty(); }
};

// Live pods by state. The states after Terminating stay 0.
struct PodCounts {
  CountBy<PodState> by_state{};

  std::int64_t in(PodState state) const { return by_state[index_of(state)]; }
  std::int64_t pending() const { return in(PodState::Pending); }
  std::int64_t holding() const {
    return in(PodState::Allocated) + in(PodState::Bound) + in(PodState::Running) + in(PodState::Terminating);
  }
  std::int64_t staying() const { return holding() - in(PodState::Terminating); }
  std::int64_t live() const { return pending() + holding(); }
  bool operator==(const PodCounts&) const = default;
};

struct App : AppRecord {
  Queue* queue = nullptr;            // Null once it has finished, or if it was never placed.
  std::vector<Usage*> accounts;      // Every sum that it is part of: by queue, user and group, from its leaf to root.
  std::map<PodId, const Pod*> pods;  // The live ones.
  PodCounts real;
  PodCounts placeholders;
  Resources allocated;  // By real pods.
  Resources placeholder_allocated;
  Resources pending;
  std::map<ShapeId, std::int64_t> pending_by_shape;

  bool holds_slot() const {
    return counts_as_running(state) || (state == AppState::Accepted && placeholders.holding() > 0);
  }
};

struct PodGroup : PodGroupRecord {
  std::map<PodId, const Pod*> pods;  // Ended ones too, until their objects have gone.
  std::int64_t live = 0;
  std::int64_t pending = 0;
  std::int64_t picked = 0;     // The Pending ones that are.
  std::int64_t reserving = 0;  // A node, in any way.
  std::int64_t standing = 0;
  std::int64_t succeeded = 0;
  Resources held;  // The sum of its holds.
};

struct Pod : PodRecord {
  App* app = nullptr;      // Null for a foreign pod, and once it has ended.
  Shape* shape = nullptr;  // Null once it has ended.
  Node* node = nullptr;    // Set while it is holding.
  Node* reserved_node = nullptr;
  PodGroup* group = nullptr;
  std::map<PodId, const Pod*>::iterator place_in_app;  // Valid while `app` is set.

  bool is_foreign() const { return app_id == AppId::None; }
  bool is_originator() const { return app != nullptr && spec.uid == app->spec->originator_uid; }
  bool is_victim() const { return doom && doom->cause == Cause::Preempted; }
  // Whether its reservation keeps others off that room. A holder's is only a plan, and so are the two kinds against
  // starvation that a log of format 1 may have.
  bool sets_room_aside() const {
    return reserved_node != nullptr && reservation != ReservationKind::Holder &&
           reservation != ReservationKind::Starvation && !(reservation == ReservationKind::Gang && spec.placeholder);
  }
  // It is Allocated, and its volumes or device claims must be ready before its bind.
  bool is_being_prepared() const { return volume_plan || awaits_claims; }
  bool is_over_its_limit() const { return doom && doom->cause == Cause::TimeLimit; }
  // The rest need a live pod.
  bool uses_device_claims() const { return device_plan || (needs().devices && !needs().devices->digest.empty()); }
  const PodShape& needs() const { return *shape->spec; }
  const Resources& request() const { return needs().request; }
  std::int32_t priority() const { return needs().priority; }
  // A placeholder's is its gang's.
  const RunTime& run_time() const {
    return spec.placeholder && app->gang.run_time ? *app->gang.run_time : spec.run_time;
  }
};

struct State : ClusterRecord {
  State();
  State(State&& other) noexcept;
  State& operator=(State&& other) noexcept;
  ~State();

  ByName<Queue> queues;       // By path, so every parent comes before its children.
  std::map<AppId, App> apps;  // Until they retire or expire, in the order of submission.
  RetiredApps retired;
  std::map<GroupId, PodGroup> groups;
  // No decision or view may depend on the order of these.
  IdTable<PodId, Pod> pods;  // Live pods, and tombstones of ended ones whose object still exists.
  IdTable<NodeId, Node> nodes;
  IdTable<ShapeId, Shape> shapes;
  Samples samples;
  std::unique_ptr<Meters> meters;  // See meters.h. Null while no queue has had fair share or a budget.

  std::map<std::string_view, const Node*> nodes_by_name;
  TextIndex<std::string_view, const Pod*> pods_by_uid;
  TextIndex<std::string_view, const PodGroup*> groups_by_key;
  boost::unordered_flat_map<AppId, App*> apps_by_id;
  TextIndex<std::string, const App*> newest_apps;  // By the id that users give. None if the newest has retired.
  std::set<std::pair<Time, AppId>> finished_apps;  // Those of `apps`, by expiry.
  std::optional<Time> next_retirement;             // Of the first block of them, once it has been worked out.

  Resources capacity;                 // The sum of the nodes' allocatable.
  CountBy<AppState> apps_by_state{};  // Retired and expired ones stay counted.
  PodCounts real_pods;
  PodCounts placeholders;

  // The last Lost pod that the present frame forgot. One that returns is forgotten and added again in one frame.
  std::optional<PodRecord> forgotten_lost_pod;

  std::int64_t running_apps() const {
    return apps_by_state[index_of(AppState::Starting)] + apps_by_state[index_of(AppState::Running)];
  }

  // Each is null if there is none. For retired applications too, see all_apps.h.
  const Pod* find_pod(PodId id) const;
  const Pod* find_pod(std::string_view uid) const;
  const App* find_app(AppId id) const;
  const App* find_app(std::string_view id) const;
  const Node* find_node(NodeId id) const;
  const Node* find_node(std::string_view name) const;
  const PodGroup* find_group(GroupId id) const;
  const PodGroup* find_group(std::string_view key) const;
  const Queue* find_queue(std::string_view path) const;

  std::vector<const Pod*> pods_in_log_order() const;
};

}  // namespace rota
