#include <algorithm>

#include "engine/objects/membership.h"
#include "engine/objects/readers.h"

namespace rota {
namespace {

// An object that cannot be read must keep its pods waiting, so the fault becomes part of it.
template <typename Read>
void read_or_explain(std::string& unsupported, Read read) {
  try {
    read();
  } catch (const FieldError& error) {
    unsupported = error.what();
  }
}

std::int32_t read_count(const JsonField& field, std::int32_t fallback) {
  const std::int32_t count = field.integer(fallback);
  if (count < 0) field.fail("it is negative");
  return count;
}

std::int32_t read_minimum(const JsonField& field) { return std::max(read_count(field, 1), 1); }

// Each would change which pods must go together, or where they can.
void refuse_unsupported_fields(const JsonField& spec) {
  for (const char* name : {"subGroupPolicy", "parentCompositePodGroupName", "resourceClaims"}) {
    const JsonField field = spec[name];
    if (field && (!field.is_array() || field.has_items())) field.fail("Rota does not support this");
  }
}

Shared<TopologyRequest> read_network_topology(const JsonField& topology) {
  if (!topology) return {};
  if (topology["mode"].choice({"hard", "soft"}, "hard") == "soft") {
    return Shared(TopologyRequest{.prefers_last_level = true});
  }
  TopologyRequest request{.required_tier = topology["highestTierAllowed"].integer()};
  if (!topology["highestTierName"].text().empty()) {
    request.unsupported = "Rota does not support networkTopology.highestTierName";
  } else if (request.required_tier <= 0) {
    request.unsupported = "a hard networkTopology needs a highestTierAllowed of 1 or more";
  }
  return Shared(std::move(request));
}

std::int32_t read_pods_at_once(const JsonField& spec) {
  const std::int32_t parallelism = read_count(spec["parallelism"], 1);
  return std::min(parallelism, read_count(spec["completions"], parallelism));
}

bool template_opts_in(const JsonField& pod_template) {
  return opts_into_a_group(pod_template["metadata"]["annotations"].text_map());
}

}  // namespace

void read_group_source(const JsonField& object, KubernetesGroupObject& group) {
  GroupTerms& terms = group.body.terms;
  read_or_explain(terms.unsupported, [&] {
    const JsonField spec = object["spec"];
    group.body.is_basic = spec["schedulingPolicy"]["basic"] && !spec["schedulingPolicy"]["gang"];
    terms.minimum = read_minimum(spec["schedulingPolicy"]["gang"]["minCount"]);
    refuse_unsupported_fields(spec);
    const JsonField constraints = spec["schedulingConstraints"]["topology"];
    const auto require = [&terms](const JsonField& constraint) {
      if (terms.topology) constraint.fail("Rota supports only one constraint");
      if (constraint["key"].text().empty()) constraint.fail("key is missing");
      terms.topology = Shared(TopologyRequest{.required = std::string(constraint["key"].text())});
    };
    if (constraints.is_object()) return require(constraints);
    constraints.for_each_item(require);
  });
}

void read_group_source(const JsonField& object, PluginsGroupObject& group) {
  GroupTerms& terms = group.body.terms;
  read_or_explain(terms.unsupported, [&] {
    terms.minimum = read_minimum(object["spec"]["minMember"]);
    refuse_unsupported_fields(object["spec"]);
  });
}

void read_group_source(const JsonField& object, VolcanoGroupObject& group) {
  GroupTerms& terms = group.body.terms;
  read_or_explain(terms.unsupported, [&] {
    const JsonField spec = object["spec"];
    group.phase = object["status"]["phase"].text();
    if (spec["queue"].text() != "default") terms.queue = spec["queue"].text();
    terms.minimum = read_minimum(spec["minMember"]);
    refuse_unsupported_fields(spec);
    std::int64_t sum = 0;
    spec["minTaskMember"].for_each_entry([&](std::string_view task, const JsonField& count) {
      terms.tasks.push_back({std::string(task), read_count(count, 0)});
      sum += terms.tasks.back().minimum;
    });
    if (sum > terms.minimum) terms.tasks.clear();
    std::ranges::sort(terms.tasks, {}, &TaskMinimum::task);
    terms.topology = read_network_topology(spec["networkTopology"]);
  });
}

void read_group_source(const JsonField& object, JobObject& job) {
  read_or_explain(job.unsupported, [&] { job.minimum = std::max(read_pods_at_once(object["spec"]), 1); });
}

void read_group_source(const JsonField& object, JobSetObject& set) {
  constexpr std::string_view kExclusive = "alpha.jobset.sigs.k8s.io/exclusive-topology";
  JobSetBody& body = set.body;
  read_or_explain(body.unsupported, [&] {
    const JsonField spec = object["spec"];
    body.starts_in_order = spec["startupPolicy"]["startupPolicyOrder"].text() == "InOrder";
    body.is_exclusive = static_cast<bool>(object["metadata"]["annotations"][kExclusive]);
    body.jobs = spec["replicatedJobs"].list_of([&](const JsonField& job) {
      const JsonField job_spec = job["template"]["spec"];
      body.is_exclusive = body.is_exclusive || job["template"]["metadata"]["annotations"][kExclusive];
      return ReplicatedJob{std::string(job["name"].text()),
                           std::int64_t{read_count(job["replicas"], 1)} * read_pods_at_once(job_spec),
                           template_opts_in(job_spec["template"]), job["dependsOn"].has_items()};
    });
  });
}

void read_group_source(const JsonField& object, LeaderWorkerSetObject& set) {
  LeaderWorkerSetBody& body = set.body;
  read_or_explain(body.unsupported, [&] {
    const JsonField spec = object["spec"];
    const JsonField leader = spec["leaderWorkerTemplate"]["leaderTemplate"];
    body.workers_opt_in = template_opts_in(spec["leaderWorkerTemplate"]["workerTemplate"]);
    const bool workers_come_later = spec["startupPolicy"].text() == "LeaderReady" ||
                                    object["metadata"]["annotations"]["leaderworkerset.sigs.k8s.io/exclusive-topology"];
    body.leader_goes_with_them = body.workers_opt_in && !workers_come_later && (!leader || template_opts_in(leader));
  });
}

}  // namespace rota
