#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "replay/listings/listing.h"
#include "replay/report_io/parameters.h"

namespace rota::audit {

// The first is the default.
std::vector<std::string> view_names();

// Wide is a table with every column, whatever the terminal's width.
enum class ViewForm : std::uint8_t { Table, Wide, Json, Csv };

ReportParameter view_form_parameter();
std::string content_type_of(ViewForm form);

struct ViewOptions {
  std::size_t view = 0;  // Its place in view_names().
  ViewForm form = ViewForm::Table;
  bool from_start = false;
  Time now;
};

// The view as it stood at the point, or at the head without one. Its JSON is that of the REST API.
void write_view(const LogReader& log, const std::optional<Point>& at, const ViewOptions& options, Output& output);

// How long `state`, which is that of the point, lasted. The head of a daemon's log lasts until now.
Time end_of_view(const LogReader& log, const std::optional<Point>& at, const State& state, Time now);

// In JSON it is an array of rows.
void write_table(Table table, ViewForm form, Output& output);

}  // namespace rota::audit
