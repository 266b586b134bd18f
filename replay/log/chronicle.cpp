#include "replay/log/chronicle.h"

#include <algorithm>

#include "replay/log/indexer.h"
#include "replay/log/shelf.h"
#include "replay/log/stored_chapter.h"
#include "storage/log_files.h"

namespace rota::chronicle {
namespace {

std::shared_ptr<const std::string> shared_copy(std::string_view text) {
  return std::make_shared<const std::string>(text);
}

// Strings one section's passages together, from the index where it can and by folding where it must.
class Gathering {
 public:
  Gathering(const LogReader& log, std::string_view section, Seq first, Seq last, const Progress& progress)
      : log_(log), section_(section), first_(first), last_(last), progress_(progress) {}

  std::vector<Passage> run() && {
    // This comes first, so that a chapter that is stored meanwhile is in one place or the other.
    const std::optional<Passage> open = shelf_.open.read(section_, last_);
    const Seq indexed_until = open ? std::min(open->after, last_) : last_;
    for (const LogView* view : log_.views()) {
      if (first_ > view->head.seq) covered_ = view->head.seq;
      if (covered_ < std::min(view->head.seq, indexed_until) && first_ <= indexed_until)
        add_index(*view, indexed_until);
    }
    if (covered_ >= last_ && !passages_.empty()) return std::move(passages_);
    if (open && open->after <= last_) {
      add(*open);
      drop_tail();
    } else {
      add(fold_tail());
    }
    return std::move(passages_);
  }

 private:
  void add_index(const LogView& view, Seq until) {
    std::vector<Seq> ends = within(view, list_index_segments(view));
    if (const auto last = std::ranges::lower_bound(ends, until); last != ends.end()) ends.erase(last + 1, ends.end());
    const auto first = std::ranges::lower_bound(ends, first_);
    if (first != ends.begin()) covered_ = std::max(covered_, *(first - 1));
    ends.erase(ends.begin(), first);
    auto chapters = read_each(view, ends, [&](Seq end) { return look_up(view, end); });
    for (std::size_t index = 0; index < ends.size(); ++index) {
      Passage stored;
      try {
        stored = chapters[index].get();
      } catch (const DamagedLog&) {
        return;  // A fold tells whether the damage matters.
      }
      add(stored.text ? stored : fold_through(ends[index]));
    }
  }

  // It has no text if the segment has no chapter that can be used.
  Passage look_up(const LogView& view, Seq end) const {
    const SectionCache::Key key{.last = end, .section = section_};
    if (const std::optional<Passage> known = shelf_.cache.find(key)) return *known;
    Passage stored;
    try {
      stored = read_stored(view, end, section_).value_or(Passage());
    } catch (const DamagedLog&) {
      throw;
    } catch (const StorageError& error) {
      warn_of_bad_segment(view, end, error);
    }
    shelf_.cache.keep(key, stored);
    return stored;
  }

  void add(Passage passage) {
    if (passage.after > covered_ && passage.after >= first_) add(fold_through(passage.after));
    passage.after = std::max(passage.after, covered_);
    covered_ = passage.last;
    passage.last = std::min(passage.last, last_);
    passages_.push_back(std::move(passage));
  }

  // It goes on past `last_`, since only a whole chapter is worth keeping.
  Passage fold_through(Seq end) {
    SectionCache::Key key{covered_, end, section_};
    if (const std::optional<Passage> known = shelf_.cache.find(key)) return *known;
    const std::scoped_lock lock(shelf_.folding);
    if (const std::optional<Passage> known = shelf_.cache.find(key)) return *known;
    const std::unique_ptr<Draft> draft = next_draft();
    try {
      draft->fold(log_, end, progress_);
    } catch (const DamagedLog& damage) {
      if (damage.first_bad_seq() <= last_) throw;
      return {covered_, end, shared_copy(draft->chapter.section(section_))};
    }
    Passage wanted{covered_, end, shared_copy(draft->chapter.section(section_))};
    shelf_.cache.keep(key, wanted);
    for (const auto& [name, text] : draft->chapter.sections()) {
      if (name != section_) shelf_.cache.keep({covered_, end, name}, {covered_, end, shared_copy(text)}, false);
    }
    reached_ = std::move(draft->state);
    return wanted;
  }

  Passage fold_tail() {
    const std::scoped_lock lock(shelf_.folding);
    std::unique_ptr<Draft> draft = std::move(shelf_.tail);
    if (draft && draft->chapter.after() != covered_) draft.reset();
    if (!draft) draft = next_draft();
    draft->fold(log_, last_, progress_);
    shelf_.tail = std::move(draft);
    return {covered_, last_, shared_copy(shelf_.tail->chapter.section(section_))};
  }

  // A follower that was held up has left one behind.
  void drop_tail() {
    if (const std::unique_lock lock(shelf_.folding, std::try_to_lock); lock) shelf_.tail.reset();
  }

  std::unique_ptr<Draft> next_draft() {
    std::optional<State> state = std::exchange(reached_, std::nullopt);
    if (state && state->seq != covered_) state.reset();
    return std::make_unique<Draft>(state ? std::move(*state) : log_.state_before(covered_ + 1));
  }

  const LogReader& log_;
  Shelf& shelf_ = log_.shelf();
  std::string section_;
  Seq first_;
  Seq last_;
  const Progress& progress_;
  Seq covered_ = log_.info().base_seq;
  std::optional<State> reached_;  // Where the last fold ended, so that the next need load no snapshot.
  std::vector<Passage> passages_;
};

}  // namespace

std::vector<Passage> read_passages(const LogReader& log, std::string_view section, Seq first, Seq last,
                                   const Progress& progress) {
  return Gathering(log, section, std::min(first, last), last, progress).run();
}

Passage names_in_base(const LogReader& log) {
  const Seq base = log.info().base_seq;
  const SectionCache::Key key{base, base, std::string(kNamesSection)};
  if (const std::optional<Passage> known = log.shelf().cache.find(key)) return *known;
  NameRecorder names;
  names.note_all(log.state_before(base + 1));
  Passage passage{0, base, shared_copy(names.section())};
  log.shelf().cache.keep(key, passage);
  return passage;
}

}  // namespace rota::chronicle
