#include "tests/tools/http/two_teams.h"

#include <fmt/core.h>

#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <random>

#include "tests/harness/shorthand.h"
#include "tests/tools/http/commanding.h"

namespace rota {
namespace {

std::string queues_with(std::string_view when, std::string_view admins_of_once, std::string_view last_queue) {
  return fmt::format(R"(queues at={}
  partitions:
    - name: default
      placementrules:
        - {{name: provided, filter: {{type: deny, users: [zeta-banned]}}}}
        - {{name: tag, value: namespace, create: true, parent: {{name: fixed, value: root.spaces}},
           filter: {{type: deny, users: [zeta-banned, own-banned]}}}}
      queues:
        - name: root
          submitacl: "*"
          properties: {{contact: zeta-boss, rota.budget.per-user: vcore=0.01, rota.budget.action: warn}}
          queues:
            - {{name: left, adminacl: " own-admins", resources: {{guaranteed: {{vcore: 4}}}},
               properties: {{preemption.delay: 1s, contact: own-lead}}}}
            - {{name: right, adminacl: "zeta-boss zeta-admins", resources: {{guaranteed: {{vcore: 4}}}},
               properties: {{preemption.delay: 1s, note: zeta-note}},
               limits: [{{limit: zeta-limit, users: [zeta-user], maxapplications: 50}}]}}
            - {{name: shared, adminacl: "*", limits: [{{limit: theirs, groups: [zeta-staff], maxapplications: 50}}]}}
            - {{name: once, adminacl: " {}"}}
            - {{name: spaces, parent: true,
               childtemplate: {{properties: {{note: zeta-template, rota.time.max: 2h, rota.budget: vcore=0.001,
                                            rota.budget.action: warn}}}}}}
            - {{name: {}}}
)",
                     when, admins_of_once, last_queue);
}

// OURS and THEIRS stand for a namespace, a user and a group.
constexpr std::string_view kWork = R"(node n1 cpu=4
node n2 cpu=4
node small cpu=500m delete-at=90s
pod zeta-foreign ns=zeta-ns scheduler=default-scheduler node=small cpu=100m label:team=zeta-label
pod zeta-lost THEIRS queue=root.once cpu=100m node=small
pod own-lost OURS queue=root.shared cpu=100m node=small

# Each preempts the other.
pod zeta-hog THEIRS queue=root.right count=8 run-for=40s grace=2 label:team=zeta-label
  metadata: {labels: {app.kubernetes.io/name: zeta-nightly}}
pod own-urgent OURS queue=root.left cpu=2 at=5s run-for=10s
pod own-hog OURS queue=root.left count=8 at=60s run-for=40s grace=2 label:app.kubernetes.io/name=own-nightly
pod zeta-urgent THEIRS queue=root.right cpu=2 at=65s run-for=10s

# Their holder, in a dynamic queue, keeps ours out, and a short pod of ours passes it.
pod zeta-long THEIRS queue=root.shared cpu=3 count=2 at=3m limit=2m run-for=100s
pod zeta-large THEIRS cpu=4 at=185s run-for=10s
pod own-kept-out OURS queue=root.shared count=2 at=200s limit=1h run-for=60s
pod own-short OURS at=205s limit=10s run-for=5s

# A gang of each waits, and holds.
job zeta-gang THEIRS queue=root.shared parallelism=6 completions=6 gang=zeta:6:1 member=zeta at=6m run-for=30s
job own-gang OURS queue=root.shared parallelism=6 completions=6 gang=w:6:1 member=w at=365s run-for=30s

# Applications with pods of both, and ids that both use in turn.
pod own-first app=own-mixed OURS queue=root.shared at=8m run-for=50s
pod zeta-guest app=own-mixed THEIRS at=482s run-for=5s result=Failed
pod zeta-stuck app=own-mixed THEIRS at=483s claim=zeta-claim count=2 delete-at=520s
pod zeta-host app=joint THEIRS at=8m run-for=50s
pod own-guest app=joint OURS at=482s run-for=5s
pod own-huge-guest app=joint OURS at=482s cpu=64 delete-at=520s
pod own-long-guest app=joint OURS at=482s limit=3h
pod own-turn app=reused OURS queue=root.shared at=8m run-for=1s
pod zeta-turn app=reused THEIRS queue=root.shared at=10m run-for=1s

# Groups: each loses a member, and guests wait for members, an object, a claim, a domain, or in vain.
pod zeta-member THEIRS queue=root.shared group=zeta-group:2 cpu=100m at=470s run-for=40s
pod zeta-dies THEIRS group=zeta-group:2 cpu=100m at=470s run-for=5s result=Failed
pod own-member OURS app=own-group queue=root.shared group=own-group:2 cpu=100m at=470s run-for=40s
pod own-dies OURS group=own-group:2 cpu=100m at=470s run-for=5s result=Failed
pod zeta-few app=own-group THEIRS group=zeta-few:2 cpu=101m at=471s delete-at=540s
pod zeta-early app=own-group THEIRS group=zeta-absent cpu=102m at=471s delete-at=500s
pod zeta-stores app=own-group THEIRS group=zeta-stores:1 cpu=103m claim=zeta-claim at=471s delete-at=500s
pod zeta-odd app=own-group THEIRS group=zeta-odd:zeta-count cpu=104m at=471s delete-at=500s
pod zeta-racked app=own-group THEIRS cpu=105m at=471s delete-at=500s annotation:kueue.x-k8s.io/podset-required-topology=zeta-rack
pod zeta-near app=own-group THEIRS cpu=106m at=471s run-for=30s annotation:kueue.x-k8s.io/podset-preferred-topology=zeta-rack
pod zeta-stays app=own-group THEIRS group=zeta-pair:2 cpu=100m at=471s run-for=30s
pod zeta-fails app=own-group THEIRS group=zeta-pair:2 cpu=100m at=471s run-for=5s result=Failed
pod zeta-unplaced THEIRS group=zeta-never at=471s delete-at=500s
pod own-unplaced OURS app=own-new group=own-never at=471s delete-at=500s

# Rejected, and commanded.
pod zeta-refused ns=zeta-ns user=zeta-banned at=9m
pod own-refused ns=own-ns user=own-ana queue=root.bad..name at=9m
pod zeta-held THEIRS queue=root.right cpu=64 at=11m
pod zeta-spaced THEIRS cpu=64 at=11m
pod own-held OURS queue=root.shared cpu=64 at=11m
pod own-led ns=own-ns user=own-lead queue=root.left cpu=64 at=11m
pod own-cancelled OURS queue=root.left at=11m run-for=1h
pod zeta-cancelled THEIRS queue=root.shared at=11m run-for=1h
)";

std::string commands() {
  std::string manifests;
  int second = 670;
  for (const std::string_view spec : {
           "command: hold, application: zeta-held, user: zeta-boss, member: true, reason: zeta-why, for: 2m",
           "command: pause, queue: root.right, user: zeta-boss, member: true, reason: zeta-why",
           "command: pause, queue: root.spaces.zeta-ns, reason: zeta-why",
           "command: top, application: zeta-held, reason: zeta-why",
           "command: move, application: zeta-held, to: root.shared, reason: zeta-why",
           "command: cancel, application: zeta-cancelled, user: zeta-user, member: true, reason: zeta-why",
           "command: hold, application: own-held, user: own-ana, member: true, reason: own-why",
           "command: move, application: own-held, to: root.left, reason: own-why",
           "command: cancel, application: own-cancelled, reason: own-why",
           "command: pause, queue: root.left, reason: own-why",
       }) {
    manifests += command_manifest(fmt::format("{}s", second += 5), spec);
  }
  return manifests;
}

std::string random_work(std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::string lines;
  for (int index = 0; index < 24; ++index) {
    const bool is_ours = index % 2 == 0;
    const std::array<const char*, 3> queues{is_ours ? "queue=root.left" : "queue=root.right", "queue=root.shared", ""};
    const char* const queue = queues.at(random() % queues.size());
    const std::array draws{1 + random() % 4, 780 + random() % 120, 5 + random() % 40, random() % 4};
    lines += fmt::format("pod {}-{} {} {} cpu={} at={}s run-for={}s limit=1m result={}\n", is_ours ? "own" : "zeta",
                         index, is_ours ? "OURS" : "THEIRS", queue, draws[0], draws[1], draws[2],
                         draws[3] == 0 ? "Failed" : "Succeeded");
  }
  return lines;
}

}  // namespace

std::string two_teams(std::uint64_t seed) {
  std::string lines = queues_with("0s", "own-admins", "spare") + queues_with("12m", "zeta-admins", "spare") +
                      queues_with("15m", "zeta-admins", "zeta.refused") + std::string(kWork) + random_work(seed);
  boost::replace_all(lines, "OURS", "ns=own-ns user=own-ana groups=own-staff");
  boost::replace_all(lines, "THEIRS", "ns=zeta-ns user=zeta-user groups=zeta-staff");
  return from_shorthand(lines) + commands() + command_manifest("14m", "command: resume, queue: root.left");
}

}  // namespace rota
