#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/journal/journal.h"
#include "engine/model/catalog.h"

namespace rota {

// Keeps the logged configuration in step with the two ConfigMaps and the queues file.
class ConfigKeeper {
 public:
  ConfigKeeper(Journal& journal, const Catalog& catalog, std::string home_namespace)
      : journal_(journal), catalog_(catalog), home_namespace_(std::move(home_namespace)) {}

  void set_file(QueuesFileRead file) { file_ = std::move(file); }
  // Whether the ConfigMap with this catalog key is one of the two.
  bool reads(std::string_view key) const;

  // Returns whether another configuration came into force. An invalid one is logged as refused, and changes nothing.
  bool reload(bool starting);

 private:
  void accept(Configuration config, ConfigOrigin origin);
  void refuse(const std::string& cause, ConfigOrigin origin, bool starting, bool was_edited);
  void record_refusal(const std::string& cause, ConfigOrigin origin);

  Journal& journal_;
  const Catalog& catalog_;
  std::string home_namespace_;
  std::optional<QueuesFileRead> file_;
  std::string accepted_file_ = journal_.state().config->text;  // Its text when it was last read without a fault.
  std::vector<ConfigMapMark> seen_;                            // At the last reload, which may have logged nothing.
};

}  // namespace rota
