#include <fmt/core.h>

#include "engine/config/partition_parts.h"
#include "engine/objects/names.h"
#include "engine/objects/text.h"

namespace rota {
namespace {

using NameRule = bool (*)(std::string_view);

Acl read_acl(const Section& section, NameRule is_user, NameRule is_group) {
  const std::string& text = section.text();
  if (std::ranges::count(text, ' ') > 1) {
    section.fail(fmt::format("{} has more than one space; write it as 'user,user group,group'", section.key()));
  }
  const std::vector<std::string_view> lists = split(text, ' ');
  if (trimmed(text) == kWildcard || lists.front() == kWildcard || lists.back() == kWildcard) return {.everyone = true};
  const auto read_names = [&](std::string_view list, NameRule is_legal) {
    std::vector<std::string> names;
    for (const std::string_view name : split(list, ',')) {
      if (is_legal(name)) {
        names.emplace_back(name);
      } else if (!name.empty()) {
        section.warn(
            fmt::format("{} in {} is skipped, since an ACL takes no such name", in_quotes(name), section.key()));
      }
    }
    return names;
  };
  return {.users = read_names(lists.front(), is_user),
          .groups = read_names(lists.size() > 1 ? lists.back() : "", is_group)};
}

// Of a queue or a template.
QueueQuota read_quota(const Section& section) {
  const Section resources = section["resources"];
  resources.allow_keys({"guaranteed", "max"});
  return {resources["max"].resources(), resources["guaranteed"].resources(), section["maxapplications"].count()};
}

Shared<QueueTemplate> read_template(const Section& section, bool on_parent) {
  section.allow_keys({"maxapplications", "properties", "resources"});
  if (!on_parent) {
    section["resources"].allow_keys({"guaranteed", "max"});
    if (!section.entries().empty()) section.warn("childtemplate has no effect on a leaf");
    return {};
  }
  QueueTemplate read{.quota = read_quota(section), .properties = read_properties(section["properties"])};
  read.policy = policy_from(read.properties, true);
  check_leaf_properties(section["properties"], read.policy);
  return read == QueueTemplate{} ? Shared<QueueTemplate>() : Shared(std::move(read));
}

// What a queue hands down to its children.
struct Ancestry {
  std::string path;
  Resources max;  // The tightest of its own and its ancestors'.
  std::int64_t max_applications = 0;
  Labels properties;
  const LimitScopes* limits = nullptr;
};

class TreeReader {
 public:
  ConfiguredQueues read(const Section& partition) && {
    const Section listed = partition["queues"];
    if (!listed) partition.fail("queues is missing");
    const std::vector<Section> top = listed.items();
    const bool stated = top.size() == 1 && equal_in_any_case(top.front()["name"].text(), kRootQueue);
    // An absent section stands for the root that is put above the others.
    const Section root = (stated ? top.front() : partition[""]).about("queue root");
    for (const char* const key : {"guaranteed", "max"}) {
      if (root["resources"][key]) root["resources"].fail("root may have no resources, since it is the whole cluster");
    }
    QueueConfig config = read_own(root, std::string(kRootQueue), true, {});
    LimitScopes limits(nullptr);
    const Section of_partition = partition["limits"].about("queue root");
    config.limits = limits.read(root["limits"], config);
    if (config.limits.empty()) {
      config.limits = limits.read(of_partition, config);
    } else if (!of_partition.items().empty() && LimitScopes(nullptr).read(of_partition, config) != config.limits) {
      of_partition.fail("the partition's limits differ from root's");
    }
    tree_.flagged_parents.emplace(kRootQueue);
    add(root, stated ? root["queues"] : listed, std::move(config), {}, limits);
    return std::move(tree_);
  }

 private:
  QueueConfig read_own(const Section& queue, std::string path, bool must_be_parent, const Ancestry& above) {
    queue.allow_keys({"name", "parent", "queues", "resources", "maxapplications", "submitacl", "adminacl", "properties",
                      "limits", "childtemplate"});
    const bool flagged = queue["parent"].boolean();
    if (flagged) tree_.flagged_parents.insert(path);
    QueueConfig config{.path = std::move(path),
                       .parent = flagged || must_be_parent,
                       .quota = read_quota(queue),
                       .properties = above.properties.merged_with(read_properties(queue["properties"])),
                       .submit_acl = read_acl(queue["submitacl"], is_acl_user_name, is_acl_group_name),
                       // It names members, and the names behind tokens mostly have colons.
                       .admin_acl = read_acl(queue["adminacl"], is_user_name, is_group_name)};
    config.policy = policy_from(config.properties, !config.parent);
    if (!config.parent) check_leaf_properties(queue["properties"], config.policy);
    config.child_template = read_template(queue["childtemplate"], config.parent);
    check_quota(queue, config.quota, above);
    return config;
  }

  static void check_quota(const Section& queue, const QueueQuota& quota, const Ancestry& above) {
    check_within(queue["resources"]["guaranteed"], "the guarantee", quota.guaranteed, "its max", quota.max);
    check_within(queue["resources"]["max"], "the max", quota.max, "an ancestor's max", above.max);
    if (above.max_applications == 0) return;
    if (quota.max_applications == 0)
      queue.fail(fmt::format("maxapplications must be set, since {} sets it", above.path));
    if (quota.max_applications > above.max_applications) {
      queue["maxapplications"].fail(fmt::format("maxapplications of {} is above {}'s {}", quota.max_applications,
                                                above.path, above.max_applications));
    }
  }

  // Adds the queue and its descendants, and returns what it counts as being guaranteed.
  Resources add(const Section& queue, const Section& children, QueueConfig config, const Ancestry& above,
                const LimitScopes& limits) {
    const Ancestry own{config.path, filled_from(config.quota.max, above.max), config.quota.max_applications,
                       inheritable(config.properties), &limits};
    Resources guaranteed = config.quota.guaranteed;
    tree_.queues.push_back(std::move(config));
    Resources of_children;
    for (const Section& child : children.about("queue " + own.path).items()) of_children += add_child(child, own);
    constexpr std::string_view kSum = "the children's total guarantee";
    check_within(queue["resources"]["guaranteed"], kSum, of_children, "its own guarantee", guaranteed);
    check_within(queue["resources"]["max"], kSum, of_children, "its own or an ancestor's max", own.max);
    if (guaranteed.fits_in({})) return of_children;
    return guaranteed;
  }

  Resources add_child(const Section& child, const Ancestry& above) {
    const Section name = child["name"];
    if (!is_queue_name(name.text())) {
      name.fail(fmt::format("a child's name, {}, must be 1 to 64 of a-z A-Z 0-9 _ : # / @ -", in_quotes(name.text())));
    }
    const std::string path = above.path + '.' + lower_case(name.text());
    const Section queue = child.about("queue " + path);
    if (!paths_.insert(path).second) queue.fail("a sibling has the same name, letter case aside");
    QueueConfig config = read_own(queue, path, !queue["queues"].items().empty(), above);
    LimitScopes limits(above.limits);
    config.limits = limits.read(queue["limits"], config);
    return add(queue, queue["queues"], std::move(config), above, limits);
  }

  ConfiguredQueues tree_;
  std::set<std::string> paths_;
};

}  // namespace

ConfiguredQueues read_queue_tree(const Section& partition) { return TreeReader().read(partition); }

}  // namespace rota
