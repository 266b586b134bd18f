#pragma once

#include <optional>
#include <string>

#include "engine/model/catalog.h"

namespace rota {

// What a pod's claim comes to, as the objects stand.
struct ResolvedClaim {
  std::string key;  // Of its group. Empty if it is an ordinary pod after all.
  GroupTerms terms;
  std::string warning;  // A sentence, if that may surprise its author.
};

ResolvedClaim resolve_claim(const Catalog& catalog, const std::string& name_space, const GroupClaim& claim);

// The kind of the object that it names. Unset if it needs none.
std::optional<Kind> kind_named_by(const GroupClaim& claim);

// What a group's terms become. While a member stands, its minimum cannot rise, and outlives its object.
GroupTerms next_terms(const GroupTerms& present, GroupTerms resolved, bool has_standing_member);

}  // namespace rota
