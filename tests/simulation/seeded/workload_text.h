#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "tests/simulation/seeded/dice.h"

namespace rota {

inline constexpr const char* kEphemeralVolume = R"(  spec:
    volumes:
      - name: scratch
        ephemeral:
          volumeClaimTemplate:
            spec: {storageClassName: late, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
)";

inline constexpr const char* kKeepsApart = R"(  metadata: {labels: {apart: "yes"}}
  spec:
    affinity:
      podAntiAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {apart: "yes"}}}
)";

// Shorthand that is being written, and random phrases for it. No argument list may roll twice, since compilers
// evaluate those in different orders.
class WorkloadText {
 protected:
  // With `devices`, needs() often asks for some.
  explicit WorkloadText(Dice& dice, bool devices = false) : dice_(dice), devices_(devices) {}

  int moment();
  std::string maybe(int chances, const std::string& text) { return dice_.one_in(chances) ? text : ""; }
  std::string number(int least, int most) { return std::to_string(dice_.between(least, most)); }
  std::string any_leaf();
  std::string identity(const std::string& app) { return identity(app, any_leaf()); }
  std::string identity(const std::string& app, std::string_view leaf);
  std::string conduct();
  std::string needs();
  std::string gang(const std::string& groups);
  // Ends the line, unless the parts do.
  void add(std::initializer_list<std::string> parts);

  Dice& dice_;
  std::string text_;

 private:
  bool devices_;
  std::size_t failures_ = 0;
};

}  // namespace rota
