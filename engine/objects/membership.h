#pragma once

#include <string>

#include "engine/model/objects.h"

// What labels, annotations and owners say about a pod's group and its place in the network.

namespace rota {

struct DeclaredMembership {
  Shared<Membership> membership;  // Unset if it claims no group and asks for no topology.
  std::string warning;            // A sentence, if it opts in and cannot be in a group.
};

// With `gangs_disabled` it claims no group.
DeclaredMembership membership_of(const PodObject& pod, bool gangs_disabled);

// Whether the pods of a template with these annotations are a group, if their owner can have one.
bool opts_into_a_group(const Labels& annotations);

// The name of the LeaderWorkerSet whose leader the pod is. Empty if there is none.
std::string_view led_worker_set(const Metadata& meta);

// The id of a group's application, unless its first pod states one.
std::string app_id_for_group(std::string_view name_space, std::string_view name);

}  // namespace rota
