#pragma once

#include <fmt/core.h>

#include <array>
#include <string>

namespace rota {

// In shorthand: two blocks of two racks of four nodes, of which 4, 3, 3 and 2 are free. A pod with gpu=8 fills a node.
inline std::string four_racks(std::string_view levels = "net/block,net/rack") {
  std::string lines = fmt::format("queues data:service.topologyLevels={}\n  - {{name: default}}\n", levels);
  constexpr std::array kTaken{0, 1, 1, 2};
  for (std::size_t index = 0; index < kTaken.size(); ++index) {
    const std::string rack = fmt::format("b{}r{}", 1 + index / 2, 1 + index % 2);
    lines += fmt::format("node {} count=4 gpu=8 label:net/block={} label:net/rack={}\n", rack, rack.substr(0, 2),
                         rack.substr(2));
    for (int node = 0; node < kTaken.at(index); ++node) {
      lines += fmt::format("pod on-{0}-{1} app=others gpu=8 node={0}-{1}\n", rack, node);
    }
  }
  return lines;
}

// `wish` is "required" or "preferred".
inline std::string group_in_racks(int members, std::string_view wish, std::string_view more = "") {
  return fmt::format(
      "pod train count={0} group=train:{0} gpu=8 at=1s annotation:kueue.x-k8s.io/podset-{1}-topology=net/rack {2}\n",
      members, wish, more);
}

}  // namespace rota
