#include "replay/views/interruption.h"

#include <cstddef>

namespace rota {
namespace {

constexpr std::size_t kItemsBetweenQuestions = 256;

struct Interrupted {};

// Its thread's, for as long as it lives.
class Interrupter {
 public:
  explicit Interrupter(const std::function<bool()>& must_stop) : must_stop_(must_stop) { current = this; }
  Interrupter(const Interrupter&) = delete;
  Interrupter& operator=(const Interrupter&) = delete;
  ~Interrupter() { current = nullptr; }

  void count_item() {
    if (++items_ % kItemsBetweenQuestions == 0 && must_stop_()) throw Interrupted();
  }

  static inline thread_local Interrupter* current = nullptr;

 private:
  const std::function<bool()>& must_stop_;
  std::size_t items_ = 0;
};

}  // namespace

bool run_unless_interrupted(const std::function<void()>& work, const std::function<bool()>& must_stop) {
  Interrupter interrupter(must_stop);
  try {
    work();
  } catch (const Interrupted&) {
    return false;
  }
  return true;
}

void allow_interruption() {
  if (Interrupter::current != nullptr) Interrupter::current->count_item();
}

}  // namespace rota
