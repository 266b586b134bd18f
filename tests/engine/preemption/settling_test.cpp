#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <map>
#include <random>
#include <set>

#include "tests/harness/shorthand.h"
#include "tests/harness/world.h"

namespace rota {
namespace {

using namespace std::chrono_literals;

// Deployments that never end, so every victim is recreated, in a random tree of guarantees, maxima and fences.
std::string random_contest(std::uint64_t seed) {
  std::mt19937_64 random(seed);
  const auto pick = [&random](int least, int most) { return least + static_cast<int>(random() % (most - least + 1)); };
  std::string queues = "queues\n";
  std::string work;
  for (int parent = pick(1, 3); parent > 0; --parent) {
    std::string children;
    int promised = 0;
    for (int leaf = pick(1, 3); leaf > 0; --leaf) {
      const int guaranteed = pick(0, 5);
      promised += guaranteed;
      const std::string resources = guaranteed == 0 ? "" : fmt::format("guaranteed: {{vcore: {}}}", guaranteed);
      children += fmt::format("{{name: l{}, resources: {{{}}}}}, ", leaf, resources);
      for (int app = pick(1, 2); app > 0; --app) {
        const int replicas = pick(2, 8);
        const int cpu = 1 + pick(0, 3) / 2 * pick(1, 2);
        const int start = pick(0, 90);
        work += fmt::format("deployment d{0}-{1}-{2} queue=root.p{0}.l{1} replicas={3} cpu={4} at={5}s grace={6}\n",
                            parent, leaf, app, replicas, cpu, start, pick(0, 2) * 20);
      }
    }
    const int kind = pick(0, 3);
    const std::string limit = fmt::format("{}: {{vcore: {}}}", kind == 0 ? "max" : "guaranteed", promised + pick(1, 3));
    queues += fmt::format("  - {{name: p{}, resources: {{{}}}, properties: {{preemption.policy: {}}}, queues: [{}]}}\n",
                          parent, kind < 2 ? limit : "", pick(0, 4) == 0 ? "fence" : "default", children);
  }
  for (int node = pick(1, 4); node > 0; --node) work += fmt::format("node n{} cpu={}\n", node, pick(3, 8));
  return from_shorthand(queues + work);
}

// Checks each preemption against the state before its frame, with arithmetic of its own.
class Referee {
 public:
  void before(const State& state, const Frame& frame) {
    std::map<const Queue*, Amount> change;
    std::map<PodId, Amount> smallest_victim;
    std::map<PodId, Amount> freed;
    for (const Event& event : frame.events) {
      const auto* doomed = std::get_if<PodDoomed>(&event);
      if (doomed == nullptr || doomed->doom->cause != Cause::Preempted) continue;
      const Pod& victim = state.pods.at(doomed->pod);
      const Pod& asker = state.pods.at(doomed->doom->beneficiary);
      const Amount size = victim.request().vcore();
      for (const Queue* queue = victim.app->queue; !is_under(asker, *queue); queue = queue->parent) {
        change[queue] -= size;
        const Amount staying = queue->usage.allocated.vcore() - queue->usage.preempting.vcore() + change[queue];
        EXPECT_TRUE(staying >= queue->quota().guaranteed.vcore()) << queue->path() << " went below its guarantee";
      }
      EXPECT_NE(victim.app->queue, asker.app->queue);
      const auto [smallest, is_first] = smallest_victim.try_emplace(asker.id, size);
      smallest->second = std::min(smallest->second, size);
      freed[asker.id] += size;
      unserved_.insert(asker.id);
      ++victims_;
    }
    for (const auto& [asker, smallest] : smallest_victim) {
      // A node's victims and a full parent's are each at most the request, without their last.
      EXPECT_TRUE(freed[asker] - smallest < 2 * state.pods.at(asker).request().vcore()) << "a victim was needless";
      EXPECT_TRUE(askers_.insert(asker).second) << "a pod preempted twice";
    }
    for (const Event& event : frame.events) {
      const auto* moved = std::get_if<PodMoved>(&event);
      if (moved != nullptr && moved->to == PodState::Allocated) unserved_.erase(moved->pod);
    }
  }

  int victims() const { return victims_; }
  const std::set<PodId>& unserved() const { return unserved_; }

 private:
  static bool is_under(const Pod& pod, const Queue& queue) {
    return (pod.app->queue_path + '.').starts_with(queue.path() + '.');
  }

  std::set<PodId> askers_;
  std::set<PodId> unserved_;
  int victims_ = 0;
};

TEST(Preemption, SettlesKillsNoneInVainAndKeepsGuarantees) {
  const char* wanted = std::getenv("ROTA_SEEDS");
  const std::uint64_t seeds = wanted == nullptr ? 100 : std::stoull(wanted);
  int victims = 0;
  for (std::uint64_t seed = 1; seed <= seeds && !HasFailure(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    World world(random_contest(seed), {.seed = seed});
    Referee referee;
    world.before_commit = [&](const Frame& frame) { referee.before(world.state(), frame); };
    world.run_until(std::chrono::seconds(30 + seed % 120));
    world.restart();
    world.run_until(30min);
    const int settled_at = referee.victims();
    world.run_until(3h);
    EXPECT_EQ(referee.victims(), settled_at) << "preemption goes on";
    EXPECT_TRUE(referee.unserved().empty()) << "a pod preempted and never got a node";
    victims += settled_at;
  }
  EXPECT_GT(victims, static_cast<int>(seeds)) << "too few preemptions to prove anything";
}

}  // namespace
}  // namespace rota
