#include <algorithm>
#include <array>
#include <charconv>

#include "core/line_reader.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/core/text.hpp"
#include "gridcube/workload/trace.hpp"

namespace gridcube {
namespace {

// Positions on a line, from 0.
enum SwfField { id, submit, run = 3, allocated, requested = 7, user = 11, site = 15, count = 18 };

using SwfFields = std::array<std::string_view, SwfField::count>;

SwfFields split_swf(std::string_view line) {
  const auto separates = [](char letter) { return letter == ' ' || letter == '\t'; };
  SwfFields fields;
  std::size_t found = 0;
  for (const auto* begin = line.begin(); begin != line.end(); ++found) {
    const auto* end = std::find_if(begin, line.end(), separates);
    if (found < fields.size()) fields[found] = {begin, end};
    begin = std::find_if_not(end, line.end(), separates);
  }
  if (found != fields.size()) {
    throw bad_input(
        "a job needs 18 numbers with blanks between them, but this line has {}.\n"
        "Write -1 for an unknown value, and start a comment with `;`.",
        found);
  }
  return fields;
}

void add_job(Trace& trace, const SwfFields& fields) {
  const auto whole = [&](SwfField field) { return parse_whole(fields[field], -1, INT64_MAX); };
  const double submit_s = parse_number(fields[submit]);
  const double run_s = parse_number(fields[run]);
  const std::int64_t processors = whole(allocated) > 0 ? whole(allocated) : whole(requested);
  if (submit_s < 0) {
    ++trace.skipped["no submit time"];
  } else if (run_s <= 0) {
    ++trace.skipped["no run time"];
  } else if (processors <= 0) {
    ++trace.skipped["no processors"];
  } else {
    trace.jobs.push_back({whole(id), from_seconds(submit_s), from_seconds(run_s), processors,
                          whole(user), whole(site)});
  }
}

}  // namespace

Trace read_swf(const std::filesystem::path& file, std::int64_t limit) {
  LineReader lines(file);
  Trace trace;
  while (std::ssize(trace.jobs) < limit) {
    const auto next = lines.next();
    if (!next) break;
    const std::string_view line = trim(*next);
    if (line.empty() || line[0] == ';' || line[0] == '#') continue;
    const bool before_jobs = trace.jobs.empty() && trace.skipped.empty();
    if (before_jobs && std::isalpha(static_cast<unsigned char>(line[0])) != 0) continue;  // a title
    try {
      add_job(trace, split_swf(line));
    } catch (const Error& error) {
      throw error.at(lines.place());
    }
  }
  trace.checksum = lines.checksum();
  return trace;
}

}  // namespace gridcube
