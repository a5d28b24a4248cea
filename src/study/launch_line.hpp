#pragma once

#include <string>
#include <string_view>

namespace gridcube::study {

// A user's command, divided so that no program in it runs outside the launcher, and no two ranks
// write one file.
struct DividedLine {
  // A leading `cd FOLDER &&`.
  std::string before;
  std::string on_each_rank;
  // Closing redirections and text filters, which get the output of all ranks once.
  std::string after;

  // The whole, for bash. `launcher` starts the ranks' shells.
  std::string script(std::string_view launcher) const;
};

// Throws for a line in which a failure could pass unseen, or that cannot run on every rank.
DividedLine divide_line(std::string_view line);

}  // namespace gridcube::study
