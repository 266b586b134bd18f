#pragma once

#include "engine/objects/decoder.h"
#include "tools/simulator/parts/admission.h"
#include "tools/simulator/parts/device_writes.h"

namespace rota::simulated {

// The API server's side of the scheduler's writes, with its preconditions and replies.
class Writes {
 public:
  Writes(Store& store, Admission& admission) : store_(store), admission_(admission) {}

  // The reply's ticket is unset.
  Answered perform(const Action& action);

 private:
  Answered bind(const BindPod& bind);
  Answered remove(const DeletePod& deletion);
  Answered create(const CreatePod& creation);
  Answered bind_volume(const BindVolume& bind);
  Answered select_node(const SelectNode& selection);
  Answered write_claim(const ClaimWrite& write);
  Answered set_phase(const SetGroupPhase& change);
  template <typename Change>
  Answered patch_status(const PodReference& reference, std::string_view version, Change change);

  Store& store_;
  Admission& admission_;
  ObjectDecoder decoder_;
  DeviceWrites devices_{store_, decoder_};
};

}  // namespace rota::simulated
