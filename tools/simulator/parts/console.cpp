#include "tools/simulator/parts/console.h"

#include <utility>

#include "engine/model/check.h"

namespace rota::simulated {

void Console::ask(CommandRequest request, SimulatedCluster::AnswerSink on_answer) {
  open_.push_back({std::move(request), std::move(on_answer)});
}

void Console::send_with(std::vector<Input>& inputs) {
  for (; sent_ < open_.size(); ++sent_) inputs.emplace_back(CommandAsked{kScriptedCommand, open_[sent_].request});
}

void Console::receive(const CommandResult& result) {
  ROTA_CHECK(sent_ > 0, "a command is answered that was not asked");
  const Question question = std::move(open_.front());
  open_.pop_front();
  --sent_;
  question.on_answer(result);
}

}  // namespace rota::simulated
