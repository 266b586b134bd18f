#include "replay/usage/portions.h"

#include <algorithm>

#include "replay/views/models.h"

namespace rota::audit {

std::vector<Portion> portions_of(const Resources& amounts, std::string_view model_of_rest) {
  const std::vector<ModelAmount> models = models_in(amounts);
  std::vector<Portion> portions;
  Resources rest = without_models(amounts);
  for (const ModelAmount& each : models) {
    rest -= portions.emplace_back(Portion{{{each.resource(), each.amount}}, each.model(), each.name}).amounts;
  }
  for (const ModelAmount& each : models) {
    const Amount of_no_model = rest.get(each.resource());
    if (of_no_model != 0) rest -= portions.emplace_back(Portion{{{each.resource(), of_no_model}}}).amounts;
  }
  portions.push_back({std::move(rest), model_of_rest});
  return portions;
}

std::string_view main_model_of(const Resources& amounts) {
  const std::vector<ModelAmount> models = models_in(amounts);
  return models.empty() ? "" : std::ranges::max(models, {}, &ModelAmount::amount).model();
}

}  // namespace rota::audit
