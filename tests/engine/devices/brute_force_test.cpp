#include <array>
#include <map>
#include <random>

#include "tests/engine/devices/device_world.h"

// The solver must give the first solution that trying everything gives.

namespace rota::testing_devices {
namespace {

struct PlainDevice {
  int numa = 0;  // Below 0 if it has none.
  int model = 0;
  int slots = 0;  // Above 0 if it is shareable.
  int counter_set = 0;
  int counter = 0;
  bool is_taken = false;  // Whole, or one slot of it.
};

struct PlainWish {
  unsigned devices = 0;  // A bit for each that it selects.
  int count = 0;         // 0 for all.
  bool is_admin = false;
};

enum class Rule : std::uint8_t { None, Match, Distinct };

struct PlainRequest {
  int claim = 0;
  bool is_constrained = false;
  std::vector<PlainWish> wishes;
};

struct PlainPick {
  const PlainRequest* request;
  const PlainWish* wish;
  int device;
};

class Case {
 public:
  explicit Case(unsigned seed) : random_(seed) {
    const bool has_counters = below(2) == 0;
    devices_.resize(3 + below(5));
    for (PlainDevice& device : devices_) {
      device = {below(12) == 0 ? -1 : below(3), below(2),     below(5) == 0 ? 1 + below(3) : 0, below(2),
                has_counters ? below(4) : 0,    below(8) == 0};
    }
    for (int& counter : counters_) counter = 3 + below(5);
    for (Rule& rule : rules_) rule = static_cast<Rule>(below(3));
    requests_.resize(1 + below(3));
    const int first_of_second = 1 + below(3);
    for (int index = 0; index < std::ssize(requests_); ++index) {
      PlainRequest& request = requests_[index];
      request = {index < first_of_second ? 0 : 1, below(2) == 0};
      request.wishes.resize(below(3) == 0 ? 2 + below(2) : 1);
      for (PlainWish& wish : request.wishes) {
        wish = {below(2) == 0 ? 127U : 1U + below(127), below(10) == 0 ? 0 : 1 + below(2),
                request.wishes.size() == 1 && below(10) == 0};
      }
    }
    if (below(3) == 0) allowance.set("nvidia.com/gpu@m0", below(3));
    if (below(5) == 0) allowance.set(kGpu, 1 + below(3));
  }

  DeviceAsk set_up(World& world) const {
    std::string devices;
    for (int index = 0; index < std::ssize(devices_); ++index) devices += describe(devices_[index], index);
    world.put_slice("a", "a",
                    fmt::format("nodeName: a, devices: [{}], sharedCounters: [{{name: s0, counters: {{c: {{value: "
                                "{}}}}}}}, {{name: s1, counters: {{c: {{value: {}}}}}}}]",
                                devices, counters_[0], counters_[1]));
    ClaimPlan held{.name = "held"};
    for (int index = 0; index < std::ssize(devices_); ++index) {
      if (!devices_[index].is_taken) continue;
      DeviceChoice choice{"r", "gpu.nvidia.com", "a", fmt::format("d{}", index)};
      if (devices_[index].slots > 0) {
        choice.share_id = "share";
        choice.consumed = {{"slots", "1"}};
      }
      held.devices.push_back(choice);
    }
    world.ledger.count("default", "holder", {{held}}, 1, false);
    for (const int claim : {0, 1}) world.put_claim(fmt::format("c{}", claim), describe_claim(claim));
    return world.ask_for({"c0", "c1"});
  }

  // Empty if there is none.
  std::string first_solution() {
    std::string names;
    if (!choose(0)) return names;
    for (const PlainPick& pick : picks_) names += fmt::format("{}d{}", names.empty() ? "" : " ", pick.device);
    return names;
  }

  Resources allowance;

 private:
  int below(int bound) { return static_cast<int>(random_() % bound); }

  static std::string describe(const PlainDevice& device, int index) {
    return fmt::format(
        "{{name: d{0}, attributes: {{index: {{int: {0}}}, productName: {{string: m{1}}}, {2}}}, "
        "consumesCounters: [{{counterSet: s{3}, counters: {{c: {{value: {4}}}}}}}], {5}}},",
        index, device.model, device.numa < 0 ? "" : fmt::format("numa: {{int: {}}}", device.numa), device.counter_set,
        device.counter,
        device.slots == 0
            ? ""
            : fmt::format(
                  "allowMultipleAllocations: true, capacity: {{slots: {{value: {}, requestPolicy: {{default: 1}}}}}}",
                  device.slots));
  }

  static std::string describe(const PlainWish& wish) {
    std::vector<int> indexes;
    for (int index = 0; index < 7; ++index) {
      if ((wish.devices >> index & 1U) != 0) indexes.push_back(index);
    }
    return fmt::format("{}, {}{}", where(fmt::format("index in [{}]", fmt::join(indexes, ","))),
                       wish.count == 0 ? "allocationMode: All" : fmt::format("count: {}", wish.count),
                       wish.is_admin ? ", adminAccess: true" : "");
  }

  std::string describe_claim(int claim) const {
    std::string requests;
    std::string covered;
    for (std::size_t index = 0; index < requests_.size(); ++index) {
      const PlainRequest& request = requests_[index];
      if (request.claim != claim) continue;
      const std::string name = fmt::format("r{}", index);
      std::vector<std::string> wishes;
      wishes.reserve(request.wishes.size());
      for (const PlainWish& wish : request.wishes) wishes.push_back(describe(wish));
      requests += (wishes.size() == 1 ? exactly(name, wishes[0]) : choice_of(name, wishes)) + ",";
      if (request.is_constrained) covered += name + ",";
    }
    if (covered.empty() || rules_.at(claim) == Rule::None) return fmt::format("requests: [{}]", requests);
    return fmt::format("requests: [{}], constraints: [{{requests: [{}], {}Attribute: gpu.nvidia.com/numa}}]", requests,
                       covered, rules_.at(claim) == Rule::Match ? "match" : "distinct");
  }

  bool choose(std::size_t request) {
    if (request == requests_.size()) return fill(0, 0, 0);
    chosen_.resize(requests_.size());
    return std::ranges::any_of(requests_[request].wishes, [&](const PlainWish& wish) {
      chosen_[request] = &wish;
      return choose(request + 1);
    });
  }

  bool fill(std::size_t request, int done, int from) {
    if (request == requests_.size()) return true;
    const PlainWish& wish = *chosen_[request];
    const int count = wish.count > 0 ? wish.count : std::popcount(wish.devices & ((1U << devices_.size()) - 1));
    if (done == count) return count > 0 && fill(request + 1, 0, 0);
    for (int device = from; device < std::ssize(devices_); ++device) {
      if ((wish.devices >> device & 1U) == 0) continue;
      picks_.push_back({&requests_[request], &wish, device});
      if (is_valid() && fill(request, done + 1, device + 1)) return true;
      picks_.pop_back();
    }
    return false;
  }

  bool clash(const PlainPick& left, const PlainPick& right) const {
    const bool is_one_claim = left.request->claim == right.request->claim;
    const bool both_hold = !left.wish->is_admin && !right.wish->is_admin;
    if (left.device == right.device && devices_[left.device].slots == 0 && (is_one_claim || both_hold)) return true;
    const Rule rule = rules_.at(left.request->claim);
    if (!is_one_claim || !left.request->is_constrained || !right.request->is_constrained || rule == Rule::None)
      return false;
    return (devices_[left.device].numa == devices_[right.device].numa) != (rule == Rule::Match);
  }

  // Given that all but the last pick were.
  bool is_valid() const {
    const PlainPick& last = picks_.back();
    const PlainDevice& device = devices_[last.device];
    if (last.request->is_constrained && rules_.at(last.request->claim) != Rule::None && device.numa < 0) return false;
    if (std::any_of(picks_.begin(), picks_.end() - 1, [&](const PlainPick& pick) { return clash(pick, last); }))
      return false;
    int counted = 0;
    int holds = device.is_taken ? 1 : 0;
    Resources charge;
    std::map<int, int> uses;
    for (int index = 0; index < std::ssize(devices_); ++index) uses[index] = devices_[index].is_taken ? 1 : 0;
    for (const PlainPick& pick : picks_) {
      ++uses[pick.device];
      if (pick.device == last.device && (!pick.wish->is_admin || device.slots > 0)) ++holds;
      if (pick.wish->is_admin) continue;
      if (devices_[pick.device].slots == 0)
        charge += {{kGpu, 1}, {fmt::format("nvidia.com/gpu@m{}", devices_[pick.device].model), 1}};
    }
    for (const auto& [index, count] : uses) {
      const PlainDevice& each = devices_[index];
      if (each.counter_set == device.counter_set)
        counted += each.counter * (each.slots > 0 ? std::min(count, 1) : count);
    }
    const bool draws = device.counter > 0 && (device.slots == 0 || uses[last.device] == 1);
    return holds <= std::max(device.slots, 1) && (!draws || counted <= counters_.at(device.counter_set)) &&
           !charge.first_over(allowance, {});
  }

  std::mt19937 random_;
  std::vector<PlainDevice> devices_;
  std::array<int, 2> counters_{};
  std::array<Rule, 2> rules_{};
  std::vector<PlainRequest> requests_;
  std::vector<const PlainWish*> chosen_;
  std::vector<PlainPick> picks_;
};

TEST(BruteForce, GivesTheSameFirstSolution) {
  constexpr unsigned kCases = 1000;
  const NodeSpec node{.name = "a"};
  unsigned solved = 0;
  for (unsigned seed = 0; seed < kCases; ++seed) {
    Case made(seed);
    World world;
    const DeviceAsk ask = made.set_up(world);
    const std::string expected = made.first_solution();
    const std::string found = world.outcome(ask, node, {&made.allowance});
    if (expected.empty()) {
      ASSERT_THAT(found, testing::ContainsRegex("^(lack devices|have only devices)")) << "seed " << seed;
      continue;
    }
    ++solved;
    ASSERT_EQ(found, expected) << "seed " << seed;
    ASSERT_TRUE(ask.least.fits_in(world.solver.charge())) << "seed " << seed;
    ASSERT_TRUE(world.solver.could_serve(ask, node)) << "seed " << seed;
  }
  EXPECT_GT(solved, kCases / 4);
  EXPECT_LT(solved, kCases * 3 / 4);
}

}  // namespace
}  // namespace rota::testing_devices
