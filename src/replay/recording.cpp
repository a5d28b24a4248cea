#include "replay/recording.hpp"

#include <sstream>

#include "gridcube/core/process.hpp"
#include "gridcube/core/quantity.hpp"

namespace gridcube::replay {

std::int32_t SiteTable::number_of(const CallSite& site) {
  const auto [entry, is_new] = numbers_.try_emplace(site, sites_.size());
  if (is_new) sites_.push_back(site);
  return entry->second;
}

Recording::Recording(const std::filesystem::path& file)
    : file_(file),
      ranks_(static_cast<Rank>(parse_whole(about().text("ranks"), 1, limits::nodes))),
      sites_(1) {
  if (!is_set(about(), "site_bytes")) return;
  std::string text(parse_whole(about().text("site_bytes"), 0, limits::document_bytes), '\0');
  file_.read(ranks_, 0, {reinterpret_cast<std::uint8_t*>(text.data()), text.size()});
  std::istringstream lines(text);
  for (CallSite site; std::getline(std::getline(lines, site.call, '\t'), site.place);)
    sites_.push_back(site);
}

const CallSite& Recording::site_of(const Event& event) const {
  if (event.site < 0 || event.site >= std::ssize(sites_)) throw damaged_recording();
  return sites_[event.site];
}

void RecordingWriter::flush() {
  if (!bytes_.empty()) file_.append(bytes_);
  bytes_.clear();
}

void RecordingWriter::start_rank() {
  flush();
  file_.start_stream();
  ++ranks_;
}

void RecordingWriter::add(const Event& event) {
  encode(event, bytes_);
  ++events_;
  marks_ += event.op == Op::mark ? 1 : 0;
  if (bytes_.size() >= 32 * stream_block_bytes) flush();
}

void RecordingWriter::publish(Record about, std::span<const CallSite> sites) {
  flush();
  file_.start_stream();
  for (const CallSite& site : sites.subspan(std::min<std::size_t>(sites.size(), 1)))
    fmt::format_to(std::back_inserter(bytes_), "{}\t{}\n", site.call, site.place);
  about.set("ranks", ranks_)
      .set("events", events_)
      .set("marks", marks_)
      .set("site_bytes", std::ssize(bytes_));
  flush();
  file_.publish(about);
}

RecordingPointer temporary_recording(const std::function<void(RecordingWriter&)>& write) {
  const ScratchFolder folder;
  const std::filesystem::path file = folder.path() / "recording.h5";
  RecordingWriter writer(file, false);
  write(writer);
  return std::make_shared<const Recording>(file);
}

Error damaged_recording() {
  return bad_input("the recording holds an impossible event.\nRecord it again.");
}

}  // namespace gridcube::replay
