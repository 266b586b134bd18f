#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <map>
#include <random>
#include <set>

#include "tests/harness/shorthand.h"
#include "tests/harness/world.h"

namespace rota {
namespace {

constexpr std::array kLevels{"", "block", "rack", "kubernetes.io/hostname"};
constexpr std::size_t kNodeLevel = 3;

using Path = std::vector<std::string>;

// The procedure of docs/topology.md, word for word and with no regard for speed. A level of 0 is none.
struct PlainChoice {
  std::map<Path, int> nodes;  // With their room.
  int members = 0;
  std::size_t required = 0;
  std::size_t preferred = 0;
  std::size_t slice_level = 0;
  int slice_size = 1;

  std::set<Path> below(const Path& domain, std::size_t level) const {
    std::set<Path> domains;
    for (const auto& [path, room] : nodes) {
      if (std::equal(domain.begin(), domain.end(), path.begin()))
        domains.emplace(path.begin(), path.begin() + static_cast<int>(level));
    }
    return domains;
  }

  int room(const Path& domain, bool rounded = true) const {
    int sum = domain.size() == kNodeLevel ? nodes.at(domain) : 0;
    if (domain.size() < kNodeLevel) {
      for (const Path& child : below(domain, domain.size() + 1)) sum += room(child, rounded);
    }
    return rounded && slice_level > 0 && domain.size() == slice_level ? sum - sum % slice_size : sum;
  }

  void fill(const Path& domain, int left, std::vector<Path>& seats) const {
    if (domain.size() == kNodeLevel) return void(seats.insert(seats.end(), left, domain));
    for (std::set<Path> children = below(domain, domain.size() + 1); left > 0;) {
      const Path next = std::ranges::min(children, {}, [&](const Path& child) {
        const bool takes_all = room(child) >= left;
        return std::tuple(!takes_all, takes_all ? room(child) : -room(child), room(child, false), child);
      });
      const int there = std::min(left, room(next));
      fill(next, there, seats);
      left -= there;
      children.erase(next);
    }
  }

  std::size_t preferred_domains_used(const Path& domain) const {
    std::vector<Path> seats;
    fill(domain, members, seats);
    for (Path& seat : seats) seat.resize(preferred);
    return std::set(seats.begin(), seats.end()).size();
  }

  // In rank order. Empty if the set waits.
  std::vector<Path> choose() const {
    std::vector<Path> seats;
    for (std::size_t level = std::max(preferred, required) + 1; level-- > required && seats.empty();) {
      std::set<Path> candidates = below({}, level);
      std::erase_if(candidates, [this](const Path& domain) { return room(domain) < members; });
      if (candidates.empty()) continue;
      const auto order = [this](const Path& domain) {
        const Path parent(domain.begin(), domain.end() - (domain.empty() ? 0 : 1));
        return std::tuple(preferred_domains_used(domain), room(domain), room(parent), domain);
      };
      fill(std::ranges::min(candidates, {}, order), members, seats);
    }
    return seats;
  }
};

PlainChoice random_choice(std::mt19937_64& random) {
  const auto pick = [&random](int least, int most) { return least + static_cast<int>(random() % (most - least + 1)); };
  PlainChoice choice;
  for (int node = pick(3, 14); node > 0; --node) {
    choice.nodes[{fmt::format("b{}", pick(1, 3)), fmt::format("r{}", pick(1, 2)), fmt::format("n{}", node)}] =
        pick(0, 4);
  }
  const int required = pick(0, 2) == 0 ? pick(0, 3) : pick(0, 1);
  choice.required = required;
  if (pick(0, 1) == 0) choice.slice_level = pick(std::max(required, 1), 3);
  if (pick(0, 1) == 0 || choice.required + choice.slice_level == 0) choice.preferred = pick(std::max(required, 1), 3);
  if (choice.slice_level > 0) choice.slice_size = pick(1, 3);
  choice.members = choice.slice_size * pick(1, 10 / choice.slice_size);
  return choice;
}

std::string manifests_of(const PlainChoice& choice, std::mt19937_64& random) {
  std::string request;
  const auto ask = [&request](const char* annotation, std::size_t level) {
    if (level > 0) request += fmt::format(" annotation:kueue.x-k8s.io/podset-{}={}", annotation, kLevels.at(level));
  };
  ask("required-topology", choice.required);
  ask("preferred-topology", choice.preferred);
  ask("slice-required-topology", choice.slice_level);
  request += fmt::format(" annotation:kueue.x-k8s.io/podset-slice-size={}", choice.slice_size);
  std::multimap<std::uint64_t, std::string> shuffled;
  for (const auto& [path, room] : choice.nodes) {
    shuffled.emplace(random(),
                     fmt::format("node {} cpu={} label:block={} label:rack={}\n", path[2], room, path[0], path[1]));
  }
  for (int rank = 0; rank < choice.members; ++rank) {
    shuffled.emplace(random(), fmt::format("pod w{0} rank={0} group=w:{1}{2}\n", rank, choice.members, request));
  }
  std::string lines = "queues data:service.topologyLevels=block,rack\n  - {name: default}\n";
  for (const auto& [place, line] : shuffled) lines += line;
  return from_shorthand(lines);
}

TEST(DomainChoice, FollowsThePlainProcedure) {
  int placed = 0;
  constexpr int kSeeds = 400;
  for (int seed = 0; seed < kSeeds; ++seed) {
    std::mt19937_64 random(seed);
    const PlainChoice choice = random_choice(random);
    World world(manifests_of(choice, random));
    world.run_for(std::chrono::seconds(1));
    const std::vector<Path> seats = choice.choose();
    placed += seats.empty() ? 0 : 1;
    for (int rank = 0; rank < choice.members; ++rank) {
      const Node* node = world.pod(fmt::format("w{}", rank)).node;
      ASSERT_EQ(node == nullptr ? "" : node->name(), seats.empty() ? "" : seats.at(rank).back())
          << "seed " << seed << ", rank " << rank;
    }
  }
  EXPECT_GT(placed, kSeeds / 2);
  EXPECT_LT(placed, kSeeds);
}

}  // namespace
}  // namespace rota
