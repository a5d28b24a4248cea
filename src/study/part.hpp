#pragma once

#include "core/toml_file.hpp"
#include "gridcube/study/study.hpp"

namespace gridcube::study {

// One `[[part]]` over the file's own keys, or those alone.
class Part {
 public:
  Part(const TomlFile& file, const toml::table* own);

  // Taking a key marks it as read. An array becomes a comma list.
  std::optional<Placed> take(std::string_view key);
  // An array's items as they are, commas and all, but with ranges written out.
  Texts take_list(const std::string& key);
  std::int64_t take_count(std::string_view key, std::int64_t otherwise);
  std::vector<int> take_ranks();

  Texts untaken() const;
  void refuse_untaken() const;

 private:
  const TomlFile& file_;
  std::map<std::string, const toml::node*> entries_;
  Texts known_;
};

void check_point_count(std::size_t count);

// The user's own program, at every combination of the part's lists.
void add_command_points(std::vector<Point>& points, Part& part, const Point& blank,
                        const Placed& command);

SlurmOptions read_slurm(const TomlFile& file);

}  // namespace gridcube::study
