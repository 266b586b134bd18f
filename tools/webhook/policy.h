#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "engine/journal/ports.h"

namespace re2 {
class RE2;
}

namespace rota {

// Unanchored RE2 expressions. Cheap to copy.
class PatternList {
 public:
  PatternList() = default;
  // Expressions between commas. Throws InputError if one does not compile.
  explicit PatternList(std::string_view text);

  bool empty() const { return patterns_.empty(); }
  bool matches(std::string_view text) const;

 private:
  std::vector<std::shared_ptr<const re2::RE2>> patterns_;
};

// The `admissionController.` settings.
struct AdmissionSettings {
  PatternList process_namespaces;
  PatternList bypass_namespaces;
  PatternList label_namespaces;
  PatternList no_label_namespaces;
  bool unique_app_ids = false;
  bool bypass_auth = false;
  bool trust_controllers = true;
  PatternList system_users;
  PatternList external_users;
  PatternList external_groups;
  std::string service;
};

// An unusable value gives its default, and a warning.
AdmissionSettings read_admission_settings(const Labels& keys, std::vector<std::string>& warnings);

// All that an admission depends on, apart from its request. Not safe on several threads at once.
class AdmissionPolicy {
 public:
  AdmissionPolicy(std::string scheduler_name, std::string home_namespace);

  // Takes a list or an event of Namespaces, PriorityClasses or the home namespace's ConfigMaps. Returns warnings.
  std::vector<std::string> take(const Input& input);
  // Whether all three have been listed.
  bool is_complete() const { return objects_.size() == 3; }

  const std::string& scheduler_name() const { return scheduler_name_; }
  const std::string& home_namespace() const { return home_namespace_; }
  const AdmissionSettings& settings() const { return settings_; }

  // The authorities that are registered, in PEM.
  const std::string& bundle() const { return bundle_; }
  void set_bundle(std::string bundle) { bundle_ = std::move(bundle); }

  bool processes(std::string_view name_space) const;
  bool labels(std::string_view name_space) const;
  bool spares(std::string_view priority_class) const;
  // Null if there is none.
  const ConfigMapObject* config_map(std::string_view name) const;

 private:
  const Object* find(Kind kind, std::string_view name) const;
  bool selects(std::string_view name_space, std::string_view annotation, const PatternList& included,
               const PatternList& excluded) const;
  std::vector<std::string> reload_settings();

  std::string scheduler_name_;
  std::string home_namespace_;
  std::string bundle_;
  std::map<Kind, std::map<std::string, Object, std::less<>>> objects_;
  Labels keys_;  // Those that `settings_` were read from.
  AdmissionSettings settings_;
};

}  // namespace rota
