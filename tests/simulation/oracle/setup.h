#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/commands.h"

// One small cluster and all that is submitted to it, in the oracle's own terms. Times are whole seconds.

namespace rota::oracle {

inline constexpr int kNone = -1;
inline constexpr int kMostNodes = 6;
inline constexpr int kMostPods = 25;
inline constexpr int kUsers = 2;
inline constexpr int kQuotaDelay = 10;
// On the built-in cluster, only a grace period that is too long to be waited for makes a pod hang.
inline constexpr int kHangingGrace = 7200;

// Cores and GPUs. In a quota, kNone is a resource that is not listed.
using Amounts = std::array<int, 2>;
inline constexpr std::array<std::size_t, 2> kResources{0, 1};
inline constexpr Amounts kUnlisted{kNone, kNone};

inline void add_to(Amounts& sum, const Amounts& more, int times = 1) {
  for (const std::size_t resource : kResources) sum[resource] += more[resource] * times;
}

// Every cluster has this tree. root.team is dynamic, and has its quota from the namespace of that name.
inline constexpr int kRoot = 0;
inline constexpr int kDefault = 1;
inline constexpr int kPlain = 2;
inline constexpr int kOrg = 3;
inline constexpr int kTeam = 6;
inline constexpr int kQueues = 7;
inline constexpr std::array<std::string_view, kQueues> kPaths{"root",       "root.default", "root.b",   "root.org",
                                                              "root.org.c", "root.org.d",   "root.team"};
inline constexpr std::array<int, kQueues> kParents{kNone, kRoot, kRoot, kRoot, kOrg, kOrg, kRoot};

inline bool is_under(int queue, int ancestor) {
  while (queue != kNone && queue != ancestor) queue = kParents[queue];
  return queue != kNone;
}

struct QueueRules {
  Amounts max = kUnlisted;
  Amounts guaranteed = kUnlisted;
  int user_cores = kNone;
  int min_runtime = 0;
  int half_life = 0;  // By which it orders its children.
  int budget = 0;     // In thousandths of a core-hour. It ends with the next change of the queue.
  bool fence = false;
  bool disabled = false;
  bool within_queue = false;
  bool whole_gang = false;
  bool splits_groups = false;  // Its `whole-gang` is "false".
  bool split = false;          // A reload has made this leaf a parent.
  bool operator==(const QueueRules&) const = default;
};
using Tree = std::array<QueueRules, kQueues>;

struct Machine {
  int id = 0;
  Amounts size{};
  int zone = 0;
  int pool = 0;
  int rack = kNone;         // Within its zone.
  bool has_driver = false;  // Its GPUs are in a ResourceSlice.
  bool operator==(const Machine&) const = default;
};

// A required affinity or anti-affinity to the pods of one set.
struct Term {
  int set = kNone;
  bool by_zone = false;  // Or else by node.
  bool operator==(const Term&) const = default;
};

// Of the topology, the widest first.
enum class Level : std::uint8_t { Cluster, Zone, Rack, Node };

// Equal pods, which carry its id as a label. In a gang it is a task group.
struct PodSet {
  int id = 0;
  int count = 1;
  Amounts size{};
  int pool = kNone;  // Its node selector.
  Term near;         // Within its own workload, only to itself or an earlier set.
  Term apart;
  int late = 0;     // How long after its workload it comes.
  int run_for = 0;  // 0 is until it is deleted.
  int limit = 0;
  int grace = 0;
  bool opts_out = false;
  bool claims = false;            // It asks for its GPUs by a claim.
  Level within = Level::Cluster;  // What it requires.

  bool hangs() const { return grace == kHangingGrace; }
  bool operator==(const PodSet&) const = default;
};

enum class Form : std::uint8_t {
  Pods,
  Job,      // Of one set.
  Service,  // A Deployment of one set, which never ends.
  Driver    // The first set is one pod, which creates the second and ends only after it.
};

struct Workload {
  int id = 0;
  Form form = Form::Pods;
  int queue = kPlain;
  int user = 0;
  int priority = 0;
  int at = 0;
  std::vector<PodSet> sets;
  int gang_timeout = 0;     // 0 if it is no gang, or a pod group that waits for ever.
  int minimum = 0;          // 0 if it is no pod group.
  bool is_one_set = false;  // To the topology. Its sets then require the same level.
  bool hard = false;
  bool has_empty_group = false;
  int again_at = 0;         // If set, its pods come a second time, under the same application id.
  int more_runs = 0;        // A Job's completions beyond its parallelism.
  int unavailable = kNone;  // What its disruption budget allows.

  bool is_group() const { return minimum > 0; }
  // With placeholders.
  bool is_gang() const { return gang_timeout > 0 && !is_group(); }
  std::string name() const { return 'w' + std::to_string(id); }
  bool operator==(const Workload&) const = default;
};

// A restart of the scheduler, or a new `max` for one queue.
struct Upset {
  int at = 0;
  int queue = kNone;  // kNone for a restart.
  Amounts max = kUnlisted;
  bool splits = false;
  bool operator==(const Upset&) const = default;
};

// An operator's command.
struct Instruction {
  int at = 0;
  CommandKind kind{};
  int queue = kNone;     // What is paused or resumed, or where the workload moves to.
  int workload = kNone;  // Its id.
  int length = 0;        // 0 is until it is undone.
  bool new_only = false;
  bool operator==(const Instruction&) const = default;
};

inline constexpr std::uint64_t kFirstSeedWithCommands = 5000;
inline constexpr std::uint64_t kFirstSeedWithGroups = 1000;
inline constexpr std::uint64_t kFirstSeedWithDevices = 10000;
inline constexpr std::uint64_t kFirstSeedWithBudgets = 20000;

struct Setup {
  std::vector<Machine> nodes;
  Tree queues;
  bool binpacking = false;
  std::vector<Workload> workloads;
  std::vector<Upset> upsets;  // By time.
  std::vector<Instruction> instructions;
  bool operator==(const Setup&) const = default;
};

inline void apply_to(Tree& queues, const Upset& upset) {
  queues[upset.queue].max = upset.max;
  queues[upset.queue].budget = 0;
  queues[upset.queue].split = queues[upset.queue].split || upset.splits;
}

Setup random_setup(std::uint64_t seed);

}  // namespace rota::oracle
