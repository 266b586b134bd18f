#pragma once

#include <set>
#include <string>

#include "engine/loop/attempts.h"
#include "engine/schedule/pod_notes.h"

namespace rota {

// Keeps the PodScheduled condition of waiting pods true, with one write for each change of cause.
class Conditions : public Observer, public PodNotes {
 public:
  Conditions(Journal& journal, TicketRoll& tickets) : journal_(journal), attempts_(journal, tickets) {}

  void saw(const Pod& pod, const PodObject& object);
  // Of a pod that is not bound yet, as it was when it was first seen. Otherwise 0.
  std::uint64_t first_version_of(PodId pod) const;
  // The same, as it was last seen. Otherwise empty.
  std::string version_of(PodId pod) const;
  void set_note(const Pod& pod, const Shared<PodNote>& note) override;
  // False if the answer is to someone else's write.
  bool receive(const Answered& answer);
  void dispatch();
  std::optional<Time> next_due() const { return attempts_.next_due(); }

  void pod_changed(const Pod& pod, const PodBefore& before) override;
  void pod_forgotten(PodId pod) override;

 private:
  struct Seen {
    std::string version;
    Shared<UnscheduledCondition> condition;
    std::uint64_t first_version = 0;
  };
  struct Note {
    Shared<PodNote> wanted;
    Shared<PodNote> sent;
    std::string sent_version;
    bool settled = true;
  };

  void note_rejection(const Pod& pod);
  Note* find_note(PodId pod);
  // False if it was not known.
  bool forget(PodId pod);
  void send(const Pod& pod, Note& note);

  Journal& journal_;
  Attempts<PodId> attempts_;
  IdTable<PodId, Seen> seen_;   // For the pods that are not bound yet.
  IdTable<PodId, Note> notes_;  // For those of them that have had to wait.
  std::set<PodId> backlog_;
};

}  // namespace rota
