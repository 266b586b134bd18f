#include "replay/report_io/output.h"

#include <fmt/core.h>

#include "engine/queues/scope.h"
#include "replay/report_io/display.h"
#include "replay/report_io/text.h"

namespace rota {

const Scope& Output::scope() const { return Scope::everything(); }

const Display& Output::display() const { return Display::plain(); }

void Output::gap(Seq seq, std::string_view cause) {
  remark(fmt::format("history is missing before sequence number {}{}{}", seq, cause.empty() ? "" : ": ",
                     audit::printable(cause)));
}

}  // namespace rota
