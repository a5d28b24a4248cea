#include "gridcube/results/pending_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <random>

#include "core/signals.hpp"
#include "gridcube/core/error.hpp"

namespace gridcube {
namespace {

constexpr std::string_view draft_prefix = ".gridcube-";
constexpr std::string_view draft_ending = ".part";

std::atomic<PendingFile*> newest = nullptr;

bool flush_to_disk(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  const bool flushed = fsync(descriptor) == 0;
  close(descriptor);
  return flushed;
}

// Fails if `to` exists, and never leaves a name without its contents.
bool rename_to_free_name(const char* from, const char* to) {
  if (link(from, to) == 0) return unlink(from) == 0;
  if (errno == EEXIST) return false;
  // Some file systems have no hard links.
  return access(to, F_OK) != 0 && std::rename(from, to) == 0;
}

}  // namespace

PendingFile::PendingFile(std::filesystem::path target, bool replace)
    : target_(std::move(target)),
      folder_(target_.has_parent_path() ? target_.parent_path() : "."),
      replace_(replace) {
  const std::string unique = fmt::format("{:08x}", std::random_device{}());
  draft_ = target_.parent_path() / fmt::format("{}{}{}", draft_prefix, unique, draft_ending);
  spare_target_ = target_.parent_path() / fmt::format("{}-partial-{}{}", target_.stem().string(),
                                                      unique, target_.extension().string());
  std::error_code ignored;
  const auto status = std::filesystem::status(target_, ignored);
  if (!target_.has_filename() || (exists(status) && !is_regular_file(status))) {
    throw bad_input("cannot write {}: it is not a plain file.\nGive --out a file name.",
                    target_.string());
  }
  if (exists(status) && !replace_) {
    throw bad_input("{} exists.\nChoose another --out, or add --force to replace it.",
                    target_.string());
  }
  const HeldSignals until_it_is_known;
  const int descriptor = open(draft_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
  if (descriptor < 0) {
    throw bad_input("cannot write {}: {}.\nChoose another --out.", target_.string(),
                    std::strerror(errno));
  }
  close(descriptor);
  newest = this;
}

PendingFile::~PendingFile() {
  if (!published_) unlink(draft_.c_str());
  if (newest == this) newest = nullptr;
}

void PendingFile::publish() {
  if (!flush_to_disk(draft_)) {
    throw run_failed("cannot write {}: {}.\nFree some space, or choose another --out.",
                     target_.string(), std::strerror(errno));
  }
  const HeldSignals until_it_has_its_name;
  published_ = true;
  const bool named = replace_ ? std::rename(draft_.c_str(), target_.c_str()) == 0
                              : rename_to_free_name(draft_.c_str(), target_.c_str());
  if (!named) {
    throw run_failed("cannot write {}: {}.\nThe results are whole in {}; rename that file.",
                     target_.string(), std::strerror(errno), draft_.string());
  }
  flush_to_disk(folder_);
}

void PendingFile::publish(std::string_view text) {
  std::ofstream file(draft_, std::ios::binary);
  file << text;
  file.close();
  if (!file)
    throw run_failed("cannot write {}: {}.\nFree some space, or choose another --out.",
                     target_.string(), std::strerror(errno));
  publish();
}

const char* PendingFile::publish_part(bool as_target) noexcept {
  published_ = true;
  for (const std::filesystem::path* name : {&target_, &spare_target_}) {
    if (name == &target_ && !as_target) continue;
    if (!rename_to_free_name(draft_.c_str(), name->c_str())) continue;
    // After the renaming, since a launcher follows TERM with KILL too soon for a slow disk.
    flush_to_disk(*name);
    flush_to_disk(folder_);
    return name->c_str();
  }
  return nullptr;
}

PendingFile::Interrupted PendingFile::on_interrupt() noexcept {
  PendingFile* file = newest.exchange(nullptr);
  if (file == nullptr || file->published_) return {};
  if (file->worth_keeping_) return {true, file->publish_part(true)};
  unlink(file->draft_.c_str());
  return {true};
}

void remove_drafts(const std::filesystem::path& folder) {
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (name.starts_with(draft_prefix) && name.ends_with(draft_ending))
      unlink(entry.path().c_str());
  }
}

}  // namespace gridcube
