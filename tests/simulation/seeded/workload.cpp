#include "tests/simulation/seeded/workload.h"

#include <fmt/core.h>

#include "tests/simulation/seeded/device_workload.h"
#include "tests/simulation/seeded/group_workload.h"
#include "tests/simulation/seeded/workload_text.h"

namespace rota {
namespace {

constexpr const char* kStorage = R"(manifest
  {kind: StorageClass, metadata: {name: late}, provisioner: disks.example.com, volumeBindingMode: WaitForFirstConsumer}
)";

constexpr int kLastReload = kWorkloadSpan / std::chrono::seconds(1) + 25;

class WorkloadMaker : private WorkloadText {
 public:
  WorkloadMaker(Dice& dice, const Features& features) : WorkloadText(dice, features.devices), has_(features) {}

  std::string make() {
    text_ = kStorage;
    add_queues(0);
    for (int reloads = dice_.between(0, 2); reloads > 0; --reloads) add_queues(moment());
    if (has_.budgets) add_queues(kLastReload);
    nodes_ = has_.groups ? dice_.between(3, 7) : dice_.between(2, 5);
    for (int index = 0; index < nodes_; ++index) add_node(index);
    for (int index = has_.groups ? dice_.between(2, 8) : dice_.between(6, 14); index > 0; --index)
      add_application(index);
    if (has_.groups) text_ += random_teams(dice_, has_.races ? nodes_ : 0, has_.devices);
    if (has_.devices) add_device_users();
    add_neighbours();
    return text_;
  }

 private:
  std::string any_node() { return "n" + number(0, nodes_ - 1); }

  std::string leaf(const char* name, int most_cpu, int most_apps) {
    const int max = dice_.between(3, most_cpu);
    std::string text = fmt::format("{{name: {}, resources: {{", name);
    text += maybe(2, fmt::format("max: {{vcore: {}{}}}, ", max, has_.devices ? device_maximum() : ""));
    const std::string gpus =
        has_.devices ? dice_.one_of<std::string>({"", ", nvidia.com/gpu: 1", ", nvidia.com/gpu@H100: 1"}) : "";
    text += maybe(2, "guaranteed: {vcore: " + number(1, 3) + gpus + "}");
    text += "}, properties: {preemption.delay: " + number(2, 20) + "s, ";
    for (const char* property :
         {"application.sort.policy: fair, ", "priority.offset: '5', ", "quota.preemption.delay: 10s, "}) {
      text += maybe(3, property);
    }
    const char* whole_gang = has_.groups && dice_.one_in(2) ? "rota.preemption.whole-gang: 'false', "
                                                            : "rota.preemption.whole-gang: 'true', ";
    for (const char* property : {"preemption.policy: fence, ", "rota.preemption.within-queue: 'true', ", whole_gang,
                                 "rota.preemption.min-runtime: 15s, "}) {
      text += maybe(6, property);
    }
    if (has_.groups) text += maybe(4, "rota.gang.give-up-after: " + number(5, 90) + "s, ");
    text += time_properties(name);
    text += share_properties() + "}";
    if (most_apps > 0 || dice_.one_in(4)) text += ", maxapplications: " + number(1, most_apps > 0 ? most_apps : 3);
    if (dice_.one_in(3)) {
      text += ", limits: [{limit: u, users: ['" + dice_.one_of<std::string>({"ana", "*"}) + "'], ";
      text += dice_.one_in(2) ? "maxapplications: 1}" : "maxresources: {vcore: 2}}";
      text += maybe(2, ", {limit: g, groups: [dev], maxresources: {vcore: 3}}") + "]";
    }
    return text + "}";
  }

  std::string device_maximum() {
    std::string text = maybe(2, ", nvidia.com/gpu: " + number(2, 4));
    text += maybe(2, ", nvidia.com/gpu@H100: " + number(1, 2));
    text += maybe(4, ", nvidia.com/gpu@T4: " + number(0, 1));
    return text + maybe(4, ", share.example.com/memory: 8Gi");
  }

  // In hours. A core spends the least in 18 seconds.
  std::string budget() {
    std::string text = "vcore=" + dice_.one_of<std::string>({"0.005", "0.01", "0.03", "0.1"});
    text += maybe(4, ",memory=0.02");
    if (has_.devices) text += dice_.one_of<std::string>({"", ",nvidia.com/gpu=0.005", ",nvidia.com/gpu@H100=0.005"});
    return "'" + text + "', ";
  }

  std::string share_properties() {
    if (!has_.budgets) return "";
    std::string text = maybe(3, "rota.fairshare.half-life: " + dice_.one_of<std::string>({"5m", "17m", "1h"}) + ", ");
    text += maybe(3, "rota.fairshare.users: 'true', ");
    text += maybe(3, "rota.budget: " + budget());
    text += maybe(5, "rota.budget.per-user: " + budget());
    text += maybe(8, "rota.budget.user.ana: " + budget());
    text += maybe(3, "rota.budget.period: " + dice_.one_of<std::string>({"day", "week"}) + ", ");
    return text + (is_last_reload_ || dice_.one_in(6) ? "rota.budget.action: warn, " : "rota.budget.action: hold, ");
  }

  std::string shares_of_parent(bool has_template) {
    if (!has_.budgets) return "";
    const std::string own = "properties: {" + share_properties() + "}, ";
    return has_template ? own + "childtemplate: {properties: {" + share_properties() + "}}, " : own;
  }

  // Leaves named "w" limit no pod.
  std::string time_properties(std::string_view leaf) {
    std::string text;
    if (leaf != "w") text += maybe(3, "rota.time.default: " + number(10, 90) + "s, ");
    if (leaf != "w") text += maybe(4, "rota.time.max: " + number(40, 120) + "s, ");
    text += maybe(3, "rota.backfill: " + dice_.one_of<std::string>({"shortest-first", "strict", "in-order"}) + ", ");
    return text + maybe(3, "rota.backfill.patience: " + number(5, 120) + "s, ");
  }

  std::string parent(const char* name, const char* admins) {
    const int max = dice_.between(6, 12);
    const int apps = dice_.one_in(4) ? 3 : 0;
    std::string text = fmt::format("{{name: {}, adminacl: '{}', maxapplications: {}, ", name, admins, apps);
    text += maybe(2, fmt::format("resources: {{max: {{vcore: {}, memory: 12Gi}}}}, ", max));
    text += shares_of_parent(false);
    text += "queues: [" + leaf("x", max, apps);
    if (!dice_.one_in(8) || is_last_reload_) text += ", " + leaf("w", max, apps);
    return text + "]}";
  }

  void add_queues(int at) {
    is_last_reload_ = at == kLastReload;
    text_ += fmt::format("queues at={0}s annotation:kubernetes.io/change-cause=at-{0}", at);
    if (has_.groups) {
      text_ += " data:service.topologyLevels=" + (dice_.one_in(6) ? maybe(2, "rack") : "block,rack");
      text_ += maybe(2, " data:service.gangHoldTime=" + number(1, 90) + "s");
    }
    text_ += "\n  partitions:\n    - name: default\n";
    text_ += maybe(3, "      nodesortpolicy: {type: binpacking}\n");
    text_ += maybe(2, "      preemption: {quotapreemptionenabled: true}\n");
    text_ += "      placementrules: [{name: provided}";
    text_ += dice_.one_in(4) ? "]\n" : ", {name: user, create: true}]\n";
    text_ += "      queues: [{name: root, submitacl: '*', " + shares_of_parent(true);
    text_ += "queues: [" + parent("a", "ben");
    text_ += ", " + parent("b", " ops");
    text_ += ", " + leaf("c", 10, 0) + "]}]\n";
  }

  // All but the value of its last setting.
  std::string node_line(int index) {
    std::string text = fmt::format("node n{} memory=8Gi label:zone=z{}", index, index % 2);
    if (has_.groups && !dice_.one_in(12)) text += " label:block=b" + number(0, 1);
    if (has_.groups && !dice_.one_in(12)) text += " label:rack=r" + number(0, 1);
    if (has_.devices && has_plain_gpus(index)) text += " gpu=2 model=T4";
    return text + " cpu=";
  }

  void add_node(int index) {
    const std::string node = node_line(index);
    const std::string cpu = number(2, 6);
    const int at = index > 0 && dice_.one_in(4) ? moment() : 0;
    const int later = at + 1 + moment();
    text_ += fmt::format("{}{} at={}s", node, cpu, at);
    switch (dice_.between(0, 7)) {
      case 0:
        text_ += fmt::format(" delete-at={}s", later);
        if (has_.races) text_ += fmt::format("\n{}{} at={}s", node, cpu, later + dice_.between(1, 90));
        break;
      case 1:
        text_ += fmt::format(" taint=starting\n{}{} at={}s", node, cpu, later);
        break;
      case 2:
        text_ += fmt::format("\n{}{} at={}s cordoned=true", node, cpu, later);
        break;
      case 3:
        if (has_.races) text_ += fmt::format("\n{}{} at={}s", node, dice_.between(1, 8), later);
        break;
      case 4:
        if (has_.groups) text_ += fmt::format("\n{}{} at={}s", node_line(index), cpu, later);
        break;
      default:
        break;
    }
    text_ += '\n';
  }

  void add_driven(const std::string& app, const std::string& when) {
    const std::string who = identity(app);
    const std::string members = number(1, 4);
    const bool is_gang = !dice_.one_in(4);
    add({"pod ", app, "-z", who, when, conduct(), is_gang ? gang("d:1:1,e:" + members + ":1:1Gi") + " member=d" : ""});
    add({"pod ", app, "-e", who, " created-by=", app, "-z member=e count=", number(1, 4), conduct(),
         dice_.one_in(3) ? needs() : " memory=1Gi"});
  }

  // Its members may need a search or a swap. Some share an id, and so form the gang anew with other task groups.
  void add_mixed_gang(const std::string& name, const std::string& when) {
    const std::string who = identity(dice_.one_in(2) ? "again" : name);
    const std::string large = number(1, 2);
    const std::string small = number(0, 3);
    const std::string groups = gang("l:" + large + ":3,s:" + small + ":2");
    add({"pod ", name, "-l", who, when, conduct(), groups, " member=l cpu=3 count=", large,
         maybe(2, " select:zone=z" + number(0, 1))});
    add({"pod ", name, "-s", who, when, conduct(), groups, " member=s cpu=2 count=", number(1, 3),
         maybe(3, " select:zone=z" + number(0, 1))});
  }

  void add_application(int index) {
    const int at = dice_.one_in(3) ? 0 : moment();
    std::string when = fmt::format(" at={}s", at);
    if (dice_.one_in(3)) when += fmt::format(" delete-at={}s", at + dice_.between(0, 60));
    const std::string name = fmt::format("app{}", index);
    const std::string count = number(1, 4);
    switch (dice_.between(0, 10)) {
      case 0:
      case 1:
        return dice_.one_in(3) ? add_mixed_gang(name, when) : add_driven(fmt::format("driven{}", index), when);
      case 2:
        return add({"job ", name, identity(name), when, conduct(), " backoffLimit=2 member=g parallelism=", count,
                    " completions=", dice_.one_in(2) ? count : number(4, 7), gang("g:" + count + ":1")});
      case 3:
        return add({"job ", name, identity(name), when, conduct(), needs(),
                    " backoffLimit=1 parallelism=2 completions=", count});
      case 4:
        if (dice_.one_in(2)) {
          return add({"deployment ", std::string(kChurning), name, identity(name), when, needs(), " replicas=", count,
                      maybe(2, " limit=" + number(20, 130) + "s")});
        }
        return add({"deployment ", name, identity(name, dice_.one_in(2) ? "root.a.w" : "root.b.w"), when, needs(),
                    " replicas=", count});
      case 5:
        return add({"pod ", name, identity(name), when, conduct(), " daemon=", any_node()});
      case 6:
        if (!has_.races) return add({"pod ", name, " scheduler=other node=n0", conduct()});
        return add({"pod ", name, identity(name), when, conduct(), maybe(2, " scheduler=other"), " node=", any_node()});
      case 7:
        return add({"pod ", name, identity(name), when, conduct(), " count=", count, "\n",
                    dice_.one_in(2) ? kKeepsApart : kEphemeralVolume});
      case 8: {
        const std::string pod = "pod " + name + identity(name);
        add({pod, when, conduct()});
        return add({pod, fmt::format(" at={}s label:again=yes", at + moment()), conduct(), has_.races ? " cpu=2" : ""});
      }
      default:
        // Some share an id, so that applications go on, and come back from Completing.
        return add({"pod ", name, identity(dice_.one_in(2) ? "shared" : name), when, conduct(), needs(),
                    " count=", count, index % 2 == 0 ? " label:spark-role=executor" : ""});
    }
  }

  // Small pods, so that it is devices that they wait for.
  void add_device_users() {
    text_ += random_devices(dice_, nodes_, has_.races);
    for (int index = dice_.between(3, 7); index > 0; --index) {
      const std::string name = fmt::format("user{}", index);
      add({"pod ", name, identity(name), fmt::format(" at={}s", dice_.one_in(3) ? 0 : moment()), conduct(),
           " cpu=100m count=", number(1, 4), random_device_needs(dice_)});
    }
  }

  // Disruption budgets, another scheduler's nominee, and a namespace whose quota changes under a dynamic queue.
  void add_neighbours() {
    for (int index = dice_.between(0, 4); index > 0; --index) {
      const std::string app = "app" + number(1, 14);
      const std::string rule = dice_.one_in(2) ? " maxUnavailable=" : " minAvailable=";
      add({"budget b", std::to_string(index), " app=", app, rule, number(0, 2), fmt::format(" at={}s", moment())});
    }
    if (dice_.one_in(3)) {
      const int at = moment();
      add({"pod nominee scheduler=other nominated=", any_node(), " priority=", number(0, 10), " cpu=", number(1, 3),
           fmt::format(" at={}s delete-at={}s", at, at + dice_.between(1, 60))});
    }
    if (!dice_.one_in(3)) return;
    const auto quota = [this](int at) {
      add({fmt::format("namespace team at={}s\n", at), "  metadata: {annotations: {",
           R"(yunikorn.apache.org/namespace.quota: '{"cpu": ")", number(1, 4), "\"}'}}"});
    };
    quota(0);
    add({"deployment tenant ns=team user=dee replicas=", number(1, 4)});
    quota(1 + moment());
  }

  Features has_;
  bool is_last_reload_ = false;
  int nodes_ = 0;
};

}  // namespace

std::string random_workload(Dice& dice, const Features& features) { return WorkloadMaker(dice, features).make(); }

}  // namespace rota
