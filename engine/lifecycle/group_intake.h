#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>

#include "engine/lifecycle/admission.h"
#include "engine/lifecycle/group_terms.h"
#include "engine/objects/pod_metadata.h"

namespace rota {

// Logs the groups that pods claim, and keeps their terms in step with the objects that declare them.
class GroupIntake : public Observer {
 public:
  // With `keeps_terms`, a group whose object is not in the catalog keeps the terms that it has.
  GroupIntake(Journal& journal, const Catalog& catalog, Admission& admission, bool keeps_terms);

  // The group of a pod that is about to be added, which is defined if it is new. Null for an ordinary pod. It changes
  // the pod's identity to suit, and adds to `warnings`.
  const PodGroup* welcome(const PodObject& object, const Membership& membership, PodIdentity& identity,
                          std::vector<std::string>& warnings);
  // As the objects and the settings stand.
  ResolvedClaim resolve(const std::string& name_space, const GroupClaim& claim) const;
  // Logs what has changed since the last call, places the applications that waited for it, and removes groups that
  // have no pod left.
  void follow();
  bool has_news() const { return !changed_.empty(); }

  void pod_changed(const Pod& pod, const PodBefore& before) override;
  void pod_forgetting(const Pod& pod) override;
  void catalog_changed(Kind kind, std::string_view key) override;
  void config_changed() override;

 private:
  using ObjectName = std::pair<Kind, std::string>;

  void index(const PodGroup& group);
  void remove(const PodGroup& group);
  const PodGroup* group_for(const std::string& name_space, const Shared<GroupClaim>& claim, ResolvedClaim resolved);
  void follow(const PodGroup& group);
  void regroup_members(const PodGroup& group);
  void set_terms(const PodGroup& group, GroupTerms terms);

  Journal& journal_;
  const State& state_;
  const Catalog& catalog_;
  Admission& admission_;
  bool keeps_terms_;
  std::map<ObjectName, std::set<GroupId>> by_object_;
  std::set<GroupId> changed_;
};

}  // namespace rota
