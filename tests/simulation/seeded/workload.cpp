#include "tests/simulation/seeded/workload.h"

#include <fmt/core.h>

#include <array>

namespace rota {
namespace {

constexpr std::array kLeaves{"root.a.x", "root.a.w", "root.b.x", "root.b.w", "root.c"};

constexpr std::array kFailures{" result=Failed", " annotation:rota/end-reason=OOMKilled annotation:rota/exit-code=137",
                               " annotation:rota/end-reason=Evicted", " annotation:rota/exit-code=2"};

constexpr const char* kStorage = R"(manifest
  {kind: StorageClass, metadata: {name: late}, provisioner: disks.example.com, volumeBindingMode: WaitForFirstConsumer}
)";

constexpr const char* kEphemeralVolume = R"(  spec:
    volumes:
      - name: scratch
        ephemeral:
          volumeClaimTemplate:
            spec: {storageClassName: late, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
)";

constexpr const char* kKeepsApart = R"(  metadata: {labels: {apart: "yes"}}
  spec:
    affinity:
      podAntiAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {apart: "yes"}}}
)";

class WorkloadMaker {
 public:
  WorkloadMaker(Dice& dice, bool races) : dice_(dice), races_(races) {}

  std::string make() {
    text_ = kStorage;
    add_queues(0);
    for (int reloads = dice_.between(0, 2); reloads > 0; --reloads) add_queues(moment());
    nodes_ = dice_.between(2, 5);
    for (int index = 0; index < nodes_; ++index) add_node(index);
    for (int index = dice_.between(6, 14); index > 0; --index) add_application(index);
    add_neighbours();
    return text_;
  }

 private:
  int moment() { return dice_.between(0, static_cast<int>(kWorkloadSpan / std::chrono::seconds(1))); }
  std::string maybe(int chances, const std::string& text) { return dice_.one_in(chances) ? text : ""; }
  std::string number(int least, int most) { return std::to_string(dice_.between(least, most)); }
  std::string any_node() { return "n" + number(0, nodes_ - 1); }

  // No argument list rolls twice, since compilers evaluate those in different orders.
  std::string leaf(const char* name, int most_cpu, int most_apps) {
    const int max = dice_.between(3, most_cpu);
    std::string text = fmt::format("{{name: {}, resources: {{", name);
    text += maybe(2, fmt::format("max: {{vcore: {}}}, ", max));
    text += maybe(2, "guaranteed: {vcore: " + number(1, 3) + "}");
    text += "}, properties: {preemption.delay: " + number(2, 20) + "s, ";
    for (const char* property :
         {"application.sort.policy: fair, ", "priority.offset: '5', ", "quota.preemption.delay: 10s, "}) {
      text += maybe(3, property);
    }
    for (const char* property : {"preemption.policy: fence, ", "rota.preemption.within-queue: 'true', ",
                                 "rota.preemption.whole-gang: 'true', ", "rota.preemption.min-runtime: 15s, "}) {
      text += maybe(6, property);
    }
    text += time_properties(name) + "}";
    if (most_apps > 0 || dice_.one_in(4)) text += ", maxapplications: " + number(1, most_apps > 0 ? most_apps : 3);
    if (dice_.one_in(3)) {
      text += ", limits: [{limit: u, users: ['" + dice_.one_of<std::string>({"ana", "*"}) + "'], ";
      text += dice_.one_in(2) ? "maxapplications: 1}" : "maxresources: {vcore: 2}}";
      text += maybe(2, ", {limit: g, groups: [dev], maxresources: {vcore: 3}}") + "]";
    }
    return text + "}";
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
    text += "queues: [" + leaf("x", max, apps);
    if (!dice_.one_in(8)) text += ", " + leaf("w", max, apps);
    return text + "]}";
  }

  void add_queues(int at) {
    text_ += fmt::format(
        "queues at={0}s annotation:kubernetes.io/change-cause=at-{0}\n  partitions:\n    - name: default\n", at);
    text_ += maybe(3, "      nodesortpolicy: {type: binpacking}\n");
    text_ += maybe(2, "      preemption: {quotapreemptionenabled: true}\n");
    text_ += "      placementrules: [{name: provided}";
    text_ += dice_.one_in(4) ? "]\n" : ", {name: user, create: true}]\n";
    text_ += "      queues: [{name: root, submitacl: '*', queues: [" + parent("a", "ben");
    text_ += ", " + parent("b", " ops");
    text_ += ", " + leaf("c", 10, 0) + "]}]\n";
  }

  void add_node(int index) {
    const std::string node = fmt::format("node n{} memory=8Gi label:zone=z{} cpu=", index, index % 2);
    const std::string cpu = number(2, 6);
    const int at = index > 0 && dice_.one_in(4) ? moment() : 0;
    const int later = at + 1 + moment();
    text_ += fmt::format("{}{} at={}s", node, cpu, at);
    switch (dice_.between(0, 7)) {
      case 0:
        text_ += fmt::format(" delete-at={}s", later);
        if (races_) text_ += fmt::format("\n{}{} at={}s", node, cpu, later + dice_.between(1, 90));
        break;
      case 1:
        text_ += fmt::format(" taint=starting\n{}{} at={}s", node, cpu, later);
        break;
      case 2:
        text_ += fmt::format("\n{}{} at={}s cordoned=true", node, cpu, later);
        break;
      case 3:
        if (races_) text_ += fmt::format("\n{}{} at={}s", node, dice_.between(1, 8), later);
        break;
      default:
        break;
    }
    text_ += '\n';
  }

  std::string identity(const std::string& app) {
    return identity(app, kLeaves.at(dice_.between(0, kLeaves.size() - 1)));
  }

  std::string identity(const std::string& app, std::string_view leaf) {
    std::string text = fmt::format(" app={} queue={}", app, leaf);
    text += dice_.one_of<std::string>({" user=ana groups=dev", " user=ben groups=dev", " user=cho"});
    return text + maybe(3, " priority=" + number(1, 10));
  }

  std::string conduct() {
    std::string text = dice_.one_in(5) ? "" : " run-for=" + number(1, 60) + "s";
    if (text.empty()) text += maybe(2, " restart=Always");
    text += maybe(4, " limit=" + (dice_.one_in(10) ? "soon" : number(5, 90) + "s"));
    text += maybe(6, " deadline=" + number(5, 90) + "s");
    if (dice_.one_in(6)) text += kFailures.at(failures_++ % kFailures.size());
    // A pod with a grace period of two hours is overdue long before it has gone.
    if (dice_.one_in(25)) return text + " grace=7200";
    return text + maybe(2, " grace=" + number(0, 10));
  }

  std::string needs() {
    std::string text = " cpu=" + dice_.one_of<std::string>({"500m", "1", "1", "2", "3"});
    text += " memory=" + number(0, 3) + "Gi";
    text += maybe(6, " select:zone=z" + number(0, 1));
    return text + maybe(10, " port=80");
  }

  std::string gang(const std::string& groups) {
    std::string text = " gang=" + groups + " timeout=" + number(5, 90);
    return text + maybe(3, " style=Hard");
  }

  void add(std::initializer_list<std::string> parts) {
    for (const std::string& part : parts) text_ += part;
    if (!text_.ends_with('\n')) text_ += '\n';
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
        if (!races_) return add({"pod ", name, " scheduler=other node=n0", conduct()});
        return add({"pod ", name, identity(name), when, conduct(), maybe(2, " scheduler=other"), " node=", any_node()});
      case 7:
        return add({"pod ", name, identity(name), when, conduct(), " count=", count, "\n",
                    dice_.one_in(2) ? kKeepsApart : kEphemeralVolume});
      case 8: {
        const std::string pod = "pod " + name + identity(name);
        add({pod, when, conduct()});
        return add({pod, fmt::format(" at={}s label:again=yes", at + moment()), conduct(), races_ ? " cpu=2" : ""});
      }
      default:
        // Some share an id, so that applications go on, and come back from Completing.
        return add({"pod ", name, identity(dice_.one_in(2) ? "shared" : name), when, conduct(), needs(),
                    " count=", count, index % 2 == 0 ? " label:spark-role=executor" : ""});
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

  Dice& dice_;
  bool races_;
  int nodes_ = 0;
  std::size_t failures_ = 0;
  std::string text_;
};

}  // namespace

std::string random_workload(Dice& dice, bool races) { return WorkloadMaker(dice, races).make(); }

}  // namespace rota
