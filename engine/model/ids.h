#pragma once

#include <cstdint>

namespace rota {

// An event's place in the log. The first is 1.
using Seq = std::uint64_t;

// Each id is the sequence number of the event that defined the thing, so ids sort in log order.
enum class PodId : Seq { None = 0 };
enum class AppId : Seq { None = 0 };
enum class NodeId : Seq { None = 0 };
enum class ShapeId : Seq { None = 0 };
enum class GroupId : Seq { None = 0 };

}  // namespace rota
