#include "tests/simulation/seeded/workload_text.h"

#include <fmt/core.h>

#include <array>

#include "tests/simulation/seeded/device_workload.h"
#include "tests/simulation/seeded/workload.h"

namespace rota {
namespace {

constexpr std::array kLeaves{"root.a.x", "root.a.w", "root.b.x", "root.b.w", "root.c"};

constexpr std::array kFailures{" result=Failed", " annotation:rota/end-reason=OOMKilled annotation:rota/exit-code=137",
                               " annotation:rota/end-reason=Evicted", " annotation:rota/exit-code=2"};

}  // namespace

int WorkloadText::moment() { return dice_.between(0, static_cast<int>(kWorkloadSpan / std::chrono::seconds(1))); }

std::string WorkloadText::any_leaf() { return kLeaves.at(dice_.between(0, kLeaves.size() - 1)); }

std::string WorkloadText::identity(const std::string& app, std::string_view leaf) {
  std::string text = fmt::format(" app={} queue={}", app, leaf);
  text += dice_.one_of<std::string>({" user=ana groups=dev", " user=ben groups=dev", " user=cho"});
  return text + maybe(3, " priority=" + number(1, 10));
}

std::string WorkloadText::conduct() {
  std::string text = dice_.one_in(5) ? "" : " run-for=" + number(1, 60) + "s";
  if (text.empty()) text += maybe(2, " restart=Always");
  text += maybe(4, " limit=" + (dice_.one_in(10) ? "soon" : number(5, 90) + "s"));
  text += maybe(6, " deadline=" + number(5, 90) + "s");
  if (dice_.one_in(6)) text += kFailures.at(failures_++ % kFailures.size());
  // A pod with a grace period of two hours is overdue long before it has gone.
  if (dice_.one_in(25)) return text + " grace=7200";
  return text + maybe(2, " grace=" + number(0, 10));
}

std::string WorkloadText::needs() {
  std::string text = " cpu=" + dice_.one_of<std::string>({"500m", "1", "1", "2", "3"});
  text += " memory=" + number(0, 3) + "Gi";
  text += maybe(6, " select:zone=z" + number(0, 1));
  if (devices_ && !dice_.one_in(4)) text += random_device_needs(dice_);
  return text + maybe(10, " port=80");
}

std::string WorkloadText::gang(const std::string& groups) {
  std::string text = " gang=" + groups + " timeout=" + number(5, 90);
  return text + maybe(3, " style=Hard");
}

void WorkloadText::add(std::initializer_list<std::string> parts) {
  for (const std::string& part : parts) text_ += part;
  if (!text_.ends_with('\n')) text_ += '\n';
}

}  // namespace rota
