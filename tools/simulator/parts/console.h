#pragma once

#include <cstddef>
#include <deque>
#include <vector>

#include "tools/simulator/simulated_cluster.h"

namespace rota::simulated {

// Where people give commands to the scheduler. It keeps each until it is answered, and answers come in order.
class Console {
 public:
  void ask(CommandRequest request, SimulatedCluster::AnswerSink on_answer);

  bool has_unsent() const { return sent_ < open_.size(); }
  void send_with(std::vector<Input>& inputs);
  // The scheduler that was asked has gone.
  void send_again() { sent_ = 0; }

  void receive(const CommandResult& result);

 private:
  struct Question {
    CommandRequest request;
    SimulatedCluster::AnswerSink on_answer;
  };

  std::deque<Question> open_;
  std::size_t sent_ = 0;  // The first so many.
};

}  // namespace rota::simulated
