#include "tools/http/event_marks.h"

#include <fstream>
#include <string>

namespace rota {
namespace {

constexpr std::string_view kEndOfMarks = "end";

}  // namespace

EventMarks load_event_marks(const std::filesystem::path& file, std::string_view log_id) {
  std::ifstream in(file);
  std::string word;
  if (!(in >> word) || word != log_id) return {};
  EventMarks marks;
  for (EventMark mark; in >> mark.seq >> mark.id;) marks.push_back(mark);
  in.clear();
  return in >> word && word == kEndOfMarks ? marks : EventMarks();
}

void save_event_marks(const std::filesystem::path& file, std::string_view log_id, const EventMarks& marks) {
  const std::filesystem::path draft = file.string() + ".tmp";
  std::ofstream out(draft);
  out << log_id << '\n';
  for (const EventMark& mark : marks) out << mark.seq << ' ' << mark.id << '\n';
  out << kEndOfMarks << '\n';
  out.close();
  std::error_code ignored;
  if (out) std::filesystem::rename(draft, file, ignored);
}

}  // namespace rota
