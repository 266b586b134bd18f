#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "replay/chronicle/packing.h"
#include "replay/log/log_reader.h"
#include "replay/log/sections.h"

// The chronicle is what questions about the whole log need of it: the names of work, what was out of the ordinary, and
// each queue's levels. Each segment of the index has its chapter. Frames that have none, as an earlier release's, are
// folded when they are asked for, and the reader remembers the result.

namespace rota::chronicle {

// One section of one chapter. Only its records above `after` and up to `last` count, though it may have more.
struct Passage {
  Seq after = 0;
  Seq last = 0;
  std::shared_ptr<const std::string> text;
};

// It is told how far a fold has come, and may throw to abandon it.
using Progress = std::function<void(Seq)>;

// In order and with no hole, from the chapter that holds `first` up to `last`, which is the end of a frame or the base.
// Damage after that does not matter.
std::vector<Passage> read_passages(const LogReader& log, std::string_view section, Seq first, Seq last,
                                   const Progress& progress = {});

// The names that the log's base holds, as a passage that ends there.
Passage names_in_base(const LogReader& log);

// Calls `visit(record, bytes)` for each that counts. It can be unpacked from those bytes again.
template <Record T, typename Visit>
void for_each_record(const std::vector<Passage>& passages, Visit visit) {
  for (const Passage& passage : passages) {
    for (Unpacker records(*passage.text); !records.rest().empty();) {
      const std::string_view bytes = records.rest();
      T record = records.take<T>();
      if (passage.after < record.seq && record.seq <= passage.last) visit(std::move(record), bytes);
    }
  }
}

}  // namespace rota::chronicle
