#pragma once

#include <cstddef>
#include <string>

namespace rota {

// A file that a command line names, where "-" is standard input.
struct FileOperand {
  std::string name;  // What messages call it.
  std::string text;
};

// Throws as read_file() does.
FileOperand read_file_operand(const std::string& operand, std::size_t limit);

}  // namespace rota
