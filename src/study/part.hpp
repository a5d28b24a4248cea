#pragma once

#include <map>
#include <set>

#include "core/toml_file.hpp"
#include "gridcube/study/study.hpp"

namespace gridcube::study {

// Which of a study's keys had an effect. One above the parts needs it in only one of them.
class KeyUse {
 public:
  void offer(const toml::node& node, const std::string& key) { keys_.try_emplace(&node, key); }
  void use(const toml::node& node) { used_.insert(&node); }
  void explain(const toml::node& node, std::string reason) { reasons_[&node] = std::move(reason); }
  void know(std::string_view key) { known_.emplace(key); }

  void refuse_unused(const TomlFile& file) const;

 private:
  std::map<const toml::node*, std::string> keys_;
  std::set<const toml::node*> used_;
  std::map<const toml::node*, std::string> reasons_;
  std::set<std::string> known_;
};

// One `[[part]]` over the file's own keys, or those alone. Keys are spelled as options are.
class Part {
 public:
  Part(const TomlFile& file, const toml::table* own, KeyUse& use);
  Part(const Part&) = delete;
  Part& operator=(const Part&) = delete;
  // Counts the keys that were taken, and not found to be without effect, as used.
  ~Part();

  // A key can be taken once. An array becomes a comma list.
  std::optional<Placed> take(std::string_view key);
  // An array's items as they are, commas and all. Empty if there is no such key.
  std::vector<Placed> take_items(std::string_view key);
  // The same, with ranges written out.
  std::vector<Placed> take_list(std::string_view key);
  std::int64_t take_count(std::string_view key, std::int64_t otherwise);
  std::vector<int> take_counts(std::string_view key);

  void has_no_effect(std::string_view key, std::string reason);

  Texts untaken() const;

 private:
  const TomlFile& file_;
  KeyUse& use_;
  std::map<std::string, const toml::node*, std::less<>> entries_;
  std::map<std::string, const toml::node*, std::less<>> taken_;
};

void check_point_count(std::size_t count);

// OMP_NUM_THREADS, or 1.
int default_threads();

// A subject's options, at every combination of the files and flags that the part lists.
std::vector<Settings> take_options(Part& part, const Subject& subject, const Settings& given);

// Each adds a point for every combination of the part's lists, with no launcher or key yet.
void add_subject_points(std::vector<Point>& points, Part& part, const Placed& run);
void add_command_points(std::vector<Point>& points, Part& part, const Placed& command,
                        bool records);

// The replays of one part have one anchor. Its settings are part of their keys, and the point that
// records for it needs its own key first.
void share_anchor_settings(std::span<Point> points);
void link_to_anchor(std::span<Point> points);

SlurmOptions read_slurm(const TomlFile& file);

}  // namespace gridcube::study
