#include <algorithm>
#include <array>
#include <charconv>

#include "core/line_reader.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/core/text.hpp"
#include "workload/trace_formats.hpp"

namespace gridcube {
namespace {

// Positions on a line, from 0.
struct Swf {
  enum Field {
    id,
    submit,
    wait,
    run,
    allocated,
    requested = 7,
    limit,
    user = 11,
    site = 15,
    fields_in_line = 18
  };
};

using SwfFields = std::array<std::string_view, Swf::fields_in_line>;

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
  const auto whole = [&](Swf::Field field) { return parse_whole(fields[field], -1, INT64_MAX); };
  const auto name = [&](Swf::Field field) {
    return whole(field) < 0 ? "" : std::string(fields[field]);
  };
  const auto time = [&](Swf::Field field) {
    const double seconds = parse_number(fields[field]);
    return seconds < 0 ? std::nullopt : std::optional{from_seconds(seconds)};
  };
  const auto submit = time(Swf::submit);
  if (!submit) {
    ++trace.skipped["no submit time"];
    return;
  }
  add_if_usable(trace, {name(Swf::id), *submit, time(Swf::run).value_or(Duration{}),
                        time(Swf::limit), time(Swf::wait), whole(Swf::allocated),
                        whole(Swf::requested), name(Swf::user), name(Swf::site)});
}

// Widths count processors, so `MaxProcs` is the machine's size wherever it is given.
void read_swf_comment(Trace& trace, std::string_view line) {
  const std::vector<std::string_view> parts = split(line.substr(1), ':');
  const std::string key = lower_case(parts.front());
  if (key != "maxprocs" && (key != "maxnodes" || trace.nodes > 0)) return;
  std::int64_t size = 0;
  std::from_chars(parts.back().begin(), parts.back().end(), size);
  if (size > 0) trace.nodes = size;
}

}  // namespace

Trace read_swf(const std::filesystem::path& file, std::int64_t limit) {
  LineReader lines(file);
  Trace trace;
  while (std::ssize(trace.jobs) < limit) {
    const auto next = lines.next();
    if (!next) break;
    const std::string_view line = trim(*next);
    if (line.starts_with(';')) read_swf_comment(trace, line);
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
