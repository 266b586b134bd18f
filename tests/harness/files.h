#pragma once

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace rota {

// The paths of the files with this extension under a folder, sorted.
inline std::vector<std::string> files_under(const std::string& folder, std::string_view extension) {
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.path().extension() == extension) paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

// Names a parameterised test after its file and that file's folder.
struct NamedAfterFile {
  template <typename Info>
  std::string operator()(const Info& info) const {
    const std::filesystem::path path(info.param);
    std::string name = path.parent_path().filename() / path.stem();
    std::ranges::replace_if(name, [](unsigned char each) { return std::isalnum(each) == 0; }, '_');
    return name;
  }
};

}  // namespace rota
