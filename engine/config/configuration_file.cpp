#include "engine/config/configuration_file.h"

namespace rota {

ConfigReading read_configuration_file(std::string_view text, std::string_view name) {
  const std::optional<WrappedQueues> wrapped = unwrap_queues(text, name);
  return wrapped ? read_wrapped_queues(*wrapped) : read_queues_file(text, name);
}

}  // namespace rota
