#include "tests/simulation/seeded/device_workload.h"

#include <fmt/core.h>

#include <array>

#include "tests/simulation/seeded/workload_text.h"

namespace rota {
namespace {

constexpr std::array kSharedClaims{"resourceclaim common0 devices=1", "resourceclaim common1 devices=2",
                                   "resourceclaim common2 device-class=net.example.com"};

class DeviceMaker : private WorkloadText {
 public:
  DeviceMaker(Dice& dice, int nodes, bool races) : WorkloadText(dice), nodes_(nodes), races_(races) {}

  std::string make() {
    add({"deviceclass ", std::string(kGpus), dice_.one_in(3) ? "" : " extended=nvidia.com/gpu"});
    for (const std::string_view name : {kPartitions, kShares, kLinks})
      add({"deviceclass ", std::string(name), lifetime()});
    for (int node = 0; node < nodes_; ++node) add_slices(node);
    add({"slice links driver=", std::string(kLinks), " devices=", number(1, 3), maybe(2, " select:zone=z0"),
         lifetime()});
    add({"claimtemplate link device-class=", std::string(kLinks), lifetime()});
    for (const char* claim : kSharedClaims) add_shared_claim(claim);
    for (int index = dice_.between(0, 2); index > 0; --index) {
      add({"taintrule t", std::to_string(index), " pool=", any_node(), maybe(2, " device=gpu-0"), spell(moment())});
    }
    add_other_allocator();
    return text_;
  }

 private:
  std::string any_node() { return "n" + number(0, nodes_ - 1); }
  std::string spell(int from) { return fmt::format(" at={}s delete-at={}s", from, from + dice_.between(1, 40)); }

  // Most are there all the time.
  std::string lifetime() {
    const int kind = dice_.between(0, 9);
    if (kind == 0) return fmt::format(" at={}s", moment());
    return kind == 1 ? fmt::format(" delete-at={}s", moment()) : "";
  }

  void add_slices(int node) {
    const std::string name = fmt::format("n{}", node);
    if (!has_plain_gpus(node) && !dice_.one_in(8)) add_gpus(name);
    if (dice_.one_in(3)) {
      add({"slice mig-", name, " node=", name, " driver=", std::string(kPartitions),
           " devices=4 counters=4 consumes=4,2,2,1 model=whole,half,half,quarter", lifetime()});
    }
    if (dice_.one_in(3)) {
      add({"slice share-", name, " node=", name, " driver=", std::string(kShares), " devices=", number(1, 2),
           " shareable=true capacity:memory=8Gi step=2Gi", lifetime()});
    }
  }

  void add_gpus(const std::string& node) {
    const auto models = dice_.one_of<std::string>({"H100", "H100", "A100", "A100", "H100,A100", "-"});
    const std::string common = fmt::format(" node={} model={} attribute:numa=0,0,1,1", node, models);
    const std::string first = "slice " + node + common + " devices=" + number(1, 4);
    const int at = moment();
    switch (dice_.between(0, 5)) {
      case 0:  // Its driver restarts.
        add({first, fmt::format(" delete-at={}s", at)});
        return add({first, fmt::format(" at={}s", at + dice_.between(1, 30))});
      case 1:  // The next generation has two slices, of which one is late.
        add({first});
        add({"slice ", node, common, " generation=2 slices=2 devices=", number(1, 4), fmt::format(" at={}s", at)});
        return add({"slice more-", node, common, " generation=2 slices=2 first=4 devices=2",
                    fmt::format(" at={}s", at + dice_.between(0, 20))});
      default:
        return add({first, lifetime()});
    }
  }

  void add_shared_claim(const std::string& claim) {
    if (!dice_.one_in(4)) return add({claim, lifetime()});
    const int at = moment();
    add({claim, fmt::format(" delete-at={}s", at)});
    add({claim, fmt::format(" at={}s", at + dice_.between(1, 30))});
  }

  void add_other_allocator() {
    for (int index = dice_.between(0, races_ ? 4 : 1); index > 0; --index) {
      const std::string node = any_node();
      add({"resourceclaim foreign", std::to_string(index), " allocated=", node, "/gpu-", number(0, 1), " on=", node,
           spell(races_ ? moment() : 0)});
    }
    if (!races_ || !dice_.one_in(2)) return;
    // It allocates a claim that our pods use, with a device that they would not have got.
    add({"slice spare node=n0 pool=spare device-taint=spare"});
    add({kSharedClaims[0], " allocated=spare/gpu-0 on=n0", fmt::format(" at={}s", moment())});
  }

  int nodes_;
  bool races_;
};

}  // namespace

std::string random_devices(Dice& dice, int nodes, bool races) { return DeviceMaker(dice, nodes, races).make(); }

std::string random_device_needs(Dice& dice) {
  return dice.one_of<std::string>(
      {" devices=1",
       " devices=1",
       " devices=2",
       " devices=1 model=H100",
       " devices=1 model=A100 tolerate=broken",
       " devices=2 match=numa",
       " devices=2 distinct=numa",
       " devices=all",
       " devices=1 admin=true",
       " first-of=H100:1,A100:2",
       " devices=1 template=link",
       " devices=1 device-class=mig.example.com",
       " devices=1 device-class=mig.example.com \"selector=device.attributes[device.driver].productName == 'half'\"",
       " devices=1 device-class=share.example.com capacity:memory=3Gi",
       " devices=1 device-class=share.example.com capacity:memory=6Gi",
       " devices=1 device-class=share.example.com",
       " gpu=1",
       " gpu=1",
       " gpu=2",
       " uses=common0",
       " uses=common0",
       " uses=common1",
       " uses=common2 devices=1"});
}

}  // namespace rota
