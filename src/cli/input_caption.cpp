#include "cli/input_caption.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

namespace gridcube::cli {
namespace {

// In the order of the runs, with how many runs have each.
using Counted = std::vector<std::pair<std::string, std::size_t>>;

Counted distinct_texts(std::span<const Record> runs, std::string_view key) {
  Counted texts;
  for (const Record& run : runs) {
    const std::string text = run.text(key);
    if (text.empty()) continue;
    const auto seen = std::ranges::find(texts, text, &Counted::value_type::first);
    if (seen == texts.end()) {
      texts.emplace_back(text, 1);
    } else {
      ++seen->second;
    }
  }
  return texts;
}

}  // namespace

void add_input_caption(Texts& lines, std::span<const Record> runs) {
  const auto scope = [&](std::size_t count) {
    return count == runs.size() ? "" : fmt::format(" in {} of the {} runs", count, runs.size());
  };
  for (const auto& [reasons, count] : distinct_texts(runs, "skipped_reasons"))
    lines.push_back(fmt::format("Jobs skipped{}: {}.", scope(count), reasons));
  for (const auto& [notes, count] : distinct_texts(runs, "input_notes")) {
    lines.push_back(fmt::format("Notes on the input{}:\n- {}", scope(count),
                                boost::replace_all_copy(notes, "; ", "\n- ")));
  }
}

}  // namespace gridcube::cli
