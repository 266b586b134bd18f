#include "tools/simulator/what_if/node_changes.h"

#include <fmt/core.h>

#include "engine/model/check.h"
#include "replay/report_io/text.h"

namespace rota::what_if {
namespace {

bool is_of_kind(const Submission& submission, Kind kind) {
  const auto* object = std::get_if<Object>(&submission.manifest);
  return object != nullptr && kind_of(*object) == kind;
}

}  // namespace

Script read_added_nodes(const std::vector<ManifestFile>& files) {
  Script added;
  for (const ManifestFile& file : files) {
    Script part = read_script_part({file}, "yunikorn", "");
    const std::size_t before = added.submissions.size();
    for (Submission& each : part.submissions) {
      if (is_of_kind(each, Kind::Node) || is_of_kind(each, Kind::ResourceSlice)) {
        added.submissions.push_back(std::move(each));
      } else {
        part.notes.push_back(
            fmt::format("{}: skipped {}: it is no Node", each.origin, metadata_of(each.manifest).name));
      }
    }
    for (const ScriptedCommand& each : part.commands) {
      part.notes.push_back(each.origin + ": skipped a Command: it is no Node");
    }
    if (added.submissions.size() == before) {
      throw InputError(file.name + " holds no Node" +
                       (part.notes.empty() ? "" : "; " + audit::printable(part.notes.front())));
    }
    added.notes.insert(added.notes.end(), part.notes.begin(), part.notes.end());
    added.digest += part.digest;
  }
  return added;
}

NodeFilter::NodeFilter(const NodeChanges& changes) : removals_(changes.removed), has_matched_(removals_.size()) {
  for (const Submission& each : changes.added.submissions) {
    if (!is_of_kind(each, Kind::Node)) continue;
    for (std::int64_t copy = 0; copy < each.copies.value_or(1); ++copy) origins_[each.name_of(copy)] = each.origin;
  }
}

void NodeFilter::note(const NodeSpec& node) {
  forget(node.name);
  for (std::size_t index = 0; index < removals_.size(); ++index) {
    if (!matches(removals_[index].selector, node.labels)) continue;
    has_matched_[index] = true;
    left_out_.insert(node.name);
  }
  if (const auto added = origins_.find(node.name); added != origins_.end() && !leaves_out(node.name)) {
    throw InputError(fmt::format("{}: the log has a node {} too; rename this one, or replace that with --without-nodes",
                                 added->second, in_quotes(node.name)));
  }
}

void NodeFilter::require_matches() const {
  for (std::size_t index = 0; index < removals_.size(); ++index) {
    if (has_matched_[index]) continue;
    throw InputError(fmt::format("--without-nodes {} matches no recorded node", in_quotes(removals_[index].text)));
  }
}

}  // namespace rota::what_if
