#pragma once

#include <boost/unordered/unordered_map.hpp>
#include <functional>

namespace rota {

// A table by id whose entries stay at their address. No decision or view may depend on its order.
// A bucket points to its own entry, where one of std::unordered_map points to the entry before: a cache miss less.
template <typename Id, typename T>
using IdTable = boost::unordered_map<Id, T, std::hash<Id>>;

}  // namespace rota
