#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "engine/model/events.h"
#include "engine/model/objects.h"

// All that passes between the engine and the outside.

namespace rota {

// ---- Inputs ----

// One event of a watch.
struct Observed {
  Object object;
  bool gone = false;
  // It comes from a resumed watch, and happened while Rota was not looking.
  bool late = false;
};

// Every object of one kind, in any order. Nothing is scheduled until each kind has been listed once. Events of that
// kind which follow are newer than the list, and those before it are older.
struct Listed {
  Kind kind{};
  std::vector<Object> objects;
  std::string version;
  bool rewound = false;  // The server's version went back, so the cluster was restored from a backup.
  Absence absence = Absence::None;
};

// The text of the --queues file, at the start and whenever it changes.
struct QueuesFileRead {
  std::string name;
  std::string text;
  bool is_reload = false;  // The file has changed since the process started.
};

using Ticket = std::uint64_t;

enum class Verdict : std::uint8_t {
  Done,      // 2xx.
  Gone,      // 404.
  Conflict,  // 409.
  Refused,   // 400, 403, 422 and any other 4xx but 401, 408 and 429.
  Unknown,   // Anything else, or no reply. It may have happened; the engine asks again while it is still due.
};

// Exactly one for each effect that has a ticket.
struct Answered {
  Ticket ticket = 0;
  Verdict verdict = Verdict::Done;
  std::string message;          // The server's.
  Duration retry_after{};       // The server's Retry-After.
  bool already_exists = false;  // It is a Conflict for that reason.
};

// Each gets exactly one CommandAnswered, unless the loop ends first.
struct CommandAsked {
  std::uint64_t number = 0;  // The asker's own, for telling the answers apart.
  CommandRequest request;
};

using Input = std::variant<Observed, Listed, QueuesFileRead, Answered, CommandAsked>;

// ---- Effects ----

struct PodReference {
  std::string name_space;
  std::string name;
  std::string uid;  // The precondition of every write.
};

// Each write gives a pod a new resourceVersion. So that its place in line outlives the log, a `first_version` other
// than 0 goes into an annotation, in the same request.
struct BindPod {
  PodReference pod;
  std::string node;
  std::uint64_t first_version = 0;
  std::string version;  // If set, the bind ends in a conflict if the pod has changed since.
};

struct DeletePod {
  PodReference pod;
};

struct CreatePod {
  std::string name_space;
  std::string manifest;  // JSON.
};

// Sets PodScheduled to False, unless the pod has changed since `version`.
struct MarkUnscheduled {
  PodReference pod;
  std::string version;
  UnscheduledCondition condition;
  std::uint64_t first_version = 0;  // As for a bind.
};

// Sets `status.nominatedNodeName`, or clears it if `node` is empty.
struct NominateNode {
  PodReference pod;
  std::string node;
};

// Sets DisruptionTarget to True, with the reason PreemptionByScheduler.
struct MarkVictim {
  PodReference pod;
  std::string message;
};

// Sets the phase to Failed.
struct FailPod {
  PodReference pod;
  std::string reason;
  std::string message;
};

// Sets a volume's claimRef, and marks it as bound by a controller, unless it has changed since `version`.
struct BindVolume {
  std::string volume;
  std::string version;
  ClaimReference claim;
};

// Sets a claim's selected-node annotation, unless it has changed since `version`.
struct SelectNode {
  ClaimReference claim;
  std::string version;
  std::string node;
};

// Sets the phase of one of Volcano's PodGroups, unless it has changed since `version`.
struct SetGroupPhase {
  std::string name_space;
  std::string name;
  std::string version;
  std::string phase;
};

// One of the writes of claim_write.h, by which a pod gets its devices or gives them back.
struct ClaimWrite;
struct WriteClaim {
  std::shared_ptr<const ClaimWrite> write;
};

// A Kubernetes Event. It has no ticket, waits for every other write, and may be dropped.
struct PostEvent {
  PodReference pod;
  bool warning = false;
  std::string reason;
  std::string action;
  std::string note;
};

enum class Severity : std::uint8_t { Info, Warning, Error };

// A line for the operator's log. It has no ticket, and may hold users' text, line breaks included.
struct Notice {
  Severity severity = Severity::Info;
  std::string text;
};

// For whoever asked, and not for the cluster. It has no ticket. Like any effect, it starts once its frame is durable.
struct CommandAnswered {
  std::uint64_t number = 0;
  CommandResult result;
};

using Action = std::variant<BindPod, DeletePod, CreatePod, MarkUnscheduled, MarkVictim, FailPod, BindVolume, SelectNode,
                            NominateNode, PostEvent, Notice, CommandAnswered, SetGroupPhase, WriteClaim>;

struct Effect {
  Ticket ticket = 0;  // 0 if no answer is wanted.
  Action action;
};

// ---- Ports ----

class Log {
 public:
  virtual ~Log() = default;
  // The frame is durable once this returns. If it throws, the loop must not be used again.
  virtual void commit(const Frame& frame) = 0;
  // How the loop commits. A log may instead take the frame's events and make them durable later, in order, if its owner
  // also holds back every effect that is given to the Cluster meanwhile.
  virtual void submit(Frame& frame) { commit(frame); }
};

class Cluster {
 public:
  virtual ~Cluster() = default;
  // Tries each effect once, without blocking. What comes of them reaches a later turn as inputs.
  virtual void perform(std::vector<Effect> effects) = 0;
};

}  // namespace rota
