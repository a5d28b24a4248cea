#include "gridcube/results/pending_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <random>

#include "gridcube/core/error.hpp"

namespace gridcube {
namespace {

std::atomic<const char*> newest_draft = nullptr;

}  // namespace

PendingFile::PendingFile(std::filesystem::path target, bool replace)
    : target_(std::move(target)),
      draft_(target_.parent_path() / fmt::format(".gridcube-{:08x}.part", std::random_device{}())),
      replace_(replace) {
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
  const int descriptor = open(draft_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
  if (descriptor < 0) {
    throw bad_input("cannot write {}: {}.\nChoose another --out.", target_.string(),
                    std::strerror(errno));
  }
  close(descriptor);
  newest_draft = draft_.c_str();
}

PendingFile::~PendingFile() {
  newest_draft = nullptr;
  if (!published_) unlink(draft_.c_str());
}

void PendingFile::publish() {
  // Creating the name exclusively refuses a file that appeared during the run, on any file system.
  const int claim = replace_ ? -1 : open(target_.c_str(), O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (claim >= 0) close(claim);
  published_ = true;
  newest_draft = nullptr;
  if ((!replace_ && claim < 0) || std::rename(draft_.c_str(), target_.c_str()) != 0) {
    throw run_failed("cannot write {}: {}.\nThe results are whole in {}; rename that file.",
                     target_.string(), std::strerror(errno), draft_.string());
  }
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

bool PendingFile::discard_draft() {
  const char* draft = newest_draft;
  return draft != nullptr && unlink(draft) == 0;
}

}  // namespace gridcube
