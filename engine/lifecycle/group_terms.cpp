#include "engine/lifecycle/group_terms.h"

#include <fmt/core.h>

#include <algorithm>

namespace rota {
namespace {

class ClaimResolver {
 public:
  ClaimResolver(const Catalog& catalog, const std::string& name_space, const GroupClaim& claim)
      : catalog_(catalog), claim_(claim), object_(Catalog::key(name_space, claim.name)) {
    resolved_.key = fmt::format("{} {} {} {}", name_of(claim.source), object_, claim.uid, claim.run);
  }

  ResolvedClaim run() {
    if (!claim_.unsupported.empty()) {
      resolved_.terms.unsupported = claim_.unsupported;
      return resolved_;
    }
    switch (claim_.source) {
      case GroupSource::Kubernetes:
        read_pod_group(find<KubernetesGroupObject>());
        break;
      case GroupSource::Plugins:
        read_pod_group(find<PluginsGroupObject>());
        break;
      case GroupSource::Volcano:
        read_pod_group(find<VolcanoGroupObject>());
        break;
      case GroupSource::Kueue:
        set_minimum(claim_.size);
        break;
      case GroupSource::Job:
        if (const auto* job = find<JobObject>(); job != nullptr && is_readable(job->unsupported))
          set_minimum(job->minimum);
        break;
      case GroupSource::JobSet:
        if (const auto* set = find<JobSetObject>()) read_job_set(set->body);
        break;
      case GroupSource::LeaderWorkerSet:
        if (const auto* set = find<LeaderWorkerSetObject>()) read_worker_set(set->body);
        break;
    }
    return resolved_;
  }

 private:
  // If it is null, the terms say what is missing.
  template <typename T>
  const T* find() {
    const T* found = catalog_.find<T>(object_);
    if (found != nullptr && (claim_.uid.empty() || found->meta.uid == claim_.uid)) return found;
    const KindTraits& kind = traits_of(kKindOf<T>);
    std::string& missing = resolved_.terms.missing;
    switch (catalog_.absence_of(kKindOf<T>)) {
      case Absence::None:
        missing = fmt::format("the {} {} does not exist", name_of(kKindOf<T>), object_);
        break;
      case Absence::NotServed:
        missing = fmt::format("{} needs {}.{}, which the cluster does not serve", object_, kind.resource, kind.group);
        break;
      case Absence::Forbidden:
        missing = fmt::format("{} needs {}.{}, which Rota may not list and watch, or which the cluster does not serve",
                              object_, kind.resource, kind.group);
        break;
    }
    return nullptr;
  }

  bool is_readable(const std::string& fault) {
    if (!fault.empty()) resolved_.terms.unsupported = fmt::format("{} cannot be understood: {}", object_, fault);
    return fault.empty();
  }

  void set_minimum(std::int64_t minimum) {
    if (minimum <= kMostGangMembers) {
      resolved_.terms.minimum = static_cast<std::int32_t>(std::max<std::int64_t>(minimum, 1));
    } else {
      resolved_.terms.unsupported =
          fmt::format("{} has a minimum of {}, and the most is {}", object_, minimum, kMostGangMembers);
    }
  }

  template <typename T>
  void read_pod_group(const T* group) {
    if (group == nullptr) return;
    const GroupTerms& terms = group->body.terms;
    resolved_.terms = {.tasks = terms.tasks, .topology = terms.topology, .queue = terms.queue};
    if (!is_readable(terms.unsupported)) return;
    set_minimum(terms.minimum);
    if (group->body.is_basic) resolved_.key.clear();
  }

  void read_job_set(const JobSetBody& set) {
    if (!is_readable(set.unsupported)) return;
    if (set.is_exclusive) {
      resolved_ = {.warning = fmt::format("the JobSet {} has exclusive topology, which holds its pods back until one "
                                          "is bound, so they are scheduled alone",
                                          object_)};
      return;
    }
    const auto is_apart = [&set](const ReplicatedJob& job) { return set.starts_in_order || job.depends_on_others; };
    const auto own = std::ranges::find(set.jobs, claim_.replicated_job, &ReplicatedJob::name);
    if (own == set.jobs.end()) {
      resolved_.terms.missing = fmt::format("the JobSet {} has no replicated job {}", object_, claim_.replicated_job);
    } else if (is_apart(*own) || !own->opts_in) {
      resolved_.key += ' ' + own->name;
      set_minimum(own->minimum);
    } else {
      std::int64_t sum = 0;
      for (const ReplicatedJob& job : set.jobs) {
        if (job.opts_in && !is_apart(job)) sum += std::min(job.minimum, kMostGangMembers << 20);
      }
      set_minimum(sum);
    }
  }

  void read_worker_set(const LeaderWorkerSetBody& set) {
    if (!is_readable(set.unsupported)) return;
    if (claim_.is_leader && !set.leader_goes_with_them) resolved_.key.clear();
    set_minimum(claim_.size - (set.leader_goes_with_them ? 0 : 1));
  }

  const Catalog& catalog_;
  const GroupClaim& claim_;
  std::string object_;
  ResolvedClaim resolved_;
};

}  // namespace

ResolvedClaim resolve_claim(const Catalog& catalog, const std::string& name_space, const GroupClaim& claim) {
  return ClaimResolver(catalog, name_space, claim).run();
}

std::optional<Kind> kind_named_by(const GroupClaim& claim) {
  switch (claim.source) {
    case GroupSource::Kubernetes:
      return Kind::KubernetesGroup;
    case GroupSource::Plugins:
      return Kind::PluginsGroup;
    case GroupSource::Volcano:
      return Kind::VolcanoGroup;
    case GroupSource::Job:
      return Kind::Job;
    case GroupSource::JobSet:
      return Kind::JobSet;
    case GroupSource::LeaderWorkerSet:
      return Kind::LeaderWorkerSet;
    case GroupSource::Kueue:
      break;
  }
  return std::nullopt;
}

GroupTerms next_terms(const GroupTerms& present, GroupTerms resolved, bool has_standing_member) {
  if (!has_standing_member || !present.is_usable()) return resolved;
  if (!resolved.is_usable()) return present;
  if (resolved.minimum > present.minimum) {
    resolved.minimum = present.minimum;
    resolved.tasks = present.tasks;
  }
  return resolved;
}

}  // namespace rota
