#pragma once

#include <prometheus/metric_family.h>

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/resources.h"

namespace rota {

// One scrape's worth of metrics. Names and label values may hold any text. Values that end up with one name and equal
// labels are added up.
class MetricSet {
 public:
  using LabelList = std::initializer_list<std::pair<std::string_view, std::string_view>>;

  class Family {
   public:
    Family& add(LabelList labels, Amount value) { return add_real(labels, static_cast<double>(value)); }
    Family& add_real(LabelList labels, double value);
    // `within` counts what is at most each bound.
    void add_histogram(LabelList labels, std::span<const double> bounds, std::span<const std::uint64_t> within,
                       std::uint64_t count, double sum);

   private:
    friend class MetricSet;
    prometheus::ClientMetric& series(LabelList labels);

    prometheus::MetricFamily family_;
    std::map<std::vector<prometheus::ClientMetric::Label>, std::size_t> index_;
  };

  Family& counter(std::string_view name, std::string_view help);
  Family& gauge(std::string_view name, std::string_view help);
  Family& histogram(std::string_view name, std::string_view help);

  // In Prometheus' text format. It leaves the set empty.
  std::string take_text();

 private:
  Family& family(std::string_view name, std::string_view help, prometheus::MetricType type);

  std::map<std::string, Family> families_;
};

}  // namespace rota
