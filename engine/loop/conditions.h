#pragma once

#include <set>
#include <string>
#include <unordered_map>

#include "engine/loop/attempts.h"
#include "engine/queues/waiting_report.h"

namespace rota {

// Keeps the PodScheduled condition of waiting pods true, with one write for each change of cause.
class Conditions : public Observer, public PodNotes {
 public:
  Conditions(Journal& journal, TicketRoll& tickets) : journal_(journal), attempts_(journal, tickets) {}

  void saw(const Pod& pod, const PodObject& object);
  void set_note(const Pod& pod, const Shared<PodNote>& note) override;
  // False if the answer is to someone else's write.
  bool receive(const Answered& answer);
  void dispatch();
  std::optional<Time> next_due() const { return attempts_.next_due(); }

  void pod_changed(const Pod& pod, const PodBefore& before) override;
  void pod_forgotten(PodId pod) override;

 private:
  struct Entry {
    std::string version;
    std::string sent_version;
    Shared<UnscheduledCondition> shown;
    Shared<PodNote> wanted;
    Shared<PodNote> sent;
    bool settled = true;
  };

  void note_rejection(const Pod& pod);
  void send(const Pod& pod, Entry& entry);

  Journal& journal_;
  Attempts<PodId> attempts_;
  std::unordered_map<PodId, Entry> entries_;  // For the pods that are not bound yet.
  std::set<PodId> backlog_;
};

}  // namespace rota
