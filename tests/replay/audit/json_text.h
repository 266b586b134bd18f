#pragma once

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <sstream>
#include <string>
#include <vector>

namespace rota {

inline boost::json::array parse_lines(const std::string& text) {
  boost::json::array rows;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) rows.push_back(boost::json::parse(line));
  return rows;
}

// The values at these JSON pointers, less their leading slash, with spaces between. One that is absent is "?".
inline std::string pick(const boost::json::value& row, const std::vector<std::string>& paths) {
  std::string text;
  for (const std::string& path : paths) {
    boost::system::error_code error;
    const boost::json::value* const value = row.find_pointer('/' + path, error);
    if (!text.empty()) text += ' ';
    if (value == nullptr) {
      text += '?';
    } else {
      text += value->is_string() ? std::string(value->get_string()) : boost::json::serialize(*value);
    }
  }
  return text;
}

inline std::vector<std::string> pick_each(const boost::json::value& rows, const std::vector<std::string>& paths) {
  std::vector<std::string> texts;
  for (const boost::json::value& row : rows.as_array()) texts.push_back(pick(row, paths));
  return texts;
}

}  // namespace rota
