#include <set>

#include "gridcube/study/study.hpp"

namespace gridcube::study {

namespace fs = std::filesystem;

fs::path Folder::file(const Point& point, std::string_view ending) const {
  return path_ / "points" / fmt::format("{}{}", point.key, ending);
}

bool Folder::is_done(const Point& point) const {
  return fs::exists(file(point, ".h5")) || fs::exists(file(point, ".h5.unused"));
}

void Folder::match(const Study& study) const {
  fs::create_directories(path_ / "points");
  std::set<std::string> keys;
  for (const Point& point : study.points) keys.insert(point.key);
  const std::vector<fs::path> files(fs::directory_iterator(path_ / "points"), {});
  for (const fs::path& file : files) {
    const std::string name = file.filename();
    const bool wanted = keys.contains(name.substr(0, name.find('.')));
    if (!wanted && file.extension() == ".h5") fs::rename(file, file.string() + ".unused");
    if (wanted && file.extension() == ".unused")
      fs::rename(file, fs::path(file).replace_extension());
  }
}

}  // namespace gridcube::study
