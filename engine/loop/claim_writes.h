#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/lifecycle/device_keeper.h"
#include "engine/lifecycle/held_pods.h"
#include "engine/lifecycle/transitions.h"
#include "engine/loop/attempts.h"
#include "engine/loop/claim_steps.h"
#include "engine/loop/conditions.h"

namespace rota {

// Makes device claims show the plans of Allocated pods, and carries releases out. A claim has one write under way at
// most, which serves all its pods, and its next waits until the watch has shown the last. Its releases go first.
class ClaimWrites : public Observer {
 public:
  ClaimWrites(Journal& journal, Transitions& transitions, DeviceKeeper& devices, const HeldPods& held,
              const Conditions& conditions, TicketRoll& tickets);

  // False if the answer is to someone else's write.
  bool receive(const Answered& answer);
  // May record that a pod's claims are ready, that it goes back to Pending, or that a release is complete.
  void dispatch();

  std::size_t under_way() const { return attempts_.under_way(); }
  std::optional<Time> next_due() const { return attempts_.next_due(); }

  void pod_changed(const Pod& pod, const PodBefore& before) override;
  void release_ordered(const ClaimRelease& release) override;
  void release_ending(const ClaimRelease& release) override;
  void catalog_changed(Kind kind, std::string_view key) override;

 private:
  enum class Write : std::uint8_t { Allocate, FenceBinds, Unreserve, Unprotect, Delete };
  struct Work {
    std::set<PodId> pods;  // That await it.
    std::set<Seq> releases;
    std::set<Seq> unfenced;  // Those for whose pod a bind may still be on its way.
    Write write{};           // The last one that was sent,
    std::string version;     // to this version of the claim. Empty if there was no claim.
    Seq fenced = 0;          // The release that a FenceBinds was for.
    bool is_accepted = false;
    bool is_left_untidy = false;  // It is cleared, and the rest of the undoing has been refused.
  };

  void enrol(const Pod& pod);
  const ResourceClaimObject* shown(const std::string& key) const;
  std::string shown_version(const std::string& key) const;
  void send(const std::string& key, Work& work, Write write, ClaimWrite&& what);
  // Until the watch shows a change, unless it already has.
  void rest(const std::string& key, const Work& work, const Answered& answer);

  void allocate(const std::string& key, Work& work);
  bool judge(ClaimUser user);
  void send_back(const Work& work, const std::string& why);
  void receive_allocation(const std::string& key, const Work& work, const Answered& answer);

  // These are in claim_writes_undoing.cpp.
  void undo(const std::string& key, Work& work);
  bool is_used_after_all(const ClaimRelease& release, const ResourceClaimObject& claim) const;
  bool fence_binds(const std::string& key, Work& work, const ClaimRelease& release);
  void receive_undoing(const std::string& key, Work& work, const Answered& answer);

  Journal& journal_;
  Transitions& transitions_;
  DeviceKeeper& devices_;
  const Catalog& catalog_;
  const HeldPods& held_;  // A live pod is among them if its object names a node that is not known.
  const Conditions& conditions_;
  Attempts<std::string> attempts_;  // By the claim's key in the catalog, as is the next.
  TextTable<Work> work_;
  std::optional<Time> last_doubt_;  // The first turn, or the last allocation that got no clear answer.
};

}  // namespace rota
