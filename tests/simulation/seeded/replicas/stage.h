#pragma once

#include <exception>
#include <functional>
#include <string>

#include "tests/simulation/seeded/dice.h"
#include "tests/simulation/seeded/replicas/tally.h"
#include "tools/kubernetes/request.h"

namespace rota::replicas {

// The dice and the clocks of one seed's replicas.
struct Stage {
  bool strikes(int one_in) { return is_stormy && dice.one_in(one_in * mildness); }
  void reach(RarePath path) const {
    if (tally != nullptr) tally->count(path);
    tell(std::string(name_of(path)));
  }

  Dice dice;
  Tally* tally = nullptr;
  std::function<void(const std::string&)> tell;
  // Lets the scheduler, and each thread that is not in the middle of a step, go on for about that long.
  std::function<void(Duration)> pass;
  // Some paths need a long calm, and others one fault upon another.
  int mildness = 1;
  bool is_stormy = false;
  Monotonic::time_point now = Monotonic::time_point() + std::chrono::hours(1);
  Time date;  // Of the bucket and the replicas. It leaps by days, unlike the cluster's.
};

// How one client reaches one server.
struct Route {
  std::function<bool()> is_away;
  // Called while a request is under way, and again while its reply is. It may let time pass, or throw Killed.
  std::function<void()> in_transit = [] {};
};

// Unwinds the steps of a process that has died in the middle of them.
class Killed : public std::exception {};

}  // namespace rota::replicas
