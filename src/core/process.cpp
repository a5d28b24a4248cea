#include "gridcube/core/process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <fstream>

#include "core/signals.hpp"
#include "gridcube/core/error.hpp"

namespace gridcube {

pid_t start_copy(const std::filesystem::path& log, const std::function<int()>& work) {
  const int output = open(log.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (output < 0) throw run_failed("cannot write {}: {}.", log.string(), std::strerror(errno));
  std::fflush(nullptr);
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child != 0) {
    close(output);
    if (child < 0) throw run_failed("cannot start a process: {}.", std::strerror(errno));
    return child;
  }
  release_all_signals();
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  int status = 1;
  try {
    if (getppid() == parent) status = work();
  } catch (...) {
    std::fprintf(stderr, "%s\n", current_error().what());
  }
  std::fflush(nullptr);
  _exit(status);
}

int exit_status(int wait_status) {
  return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

int run_shell(const std::string& command, const std::filesystem::path& log) {
  const pid_t child =
      start_copy(log, [&] { return execl("/bin/sh", "sh", "-c", command.c_str(), nullptr); });
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return exit_status(status);
}

std::string tail_of(const std::filesystem::path& log, std::size_t bytes) {
  std::ifstream file(log, std::ios::binary | std::ios::ate);
  std::string text(std::min<std::size_t>(bytes, file ? static_cast<std::size_t>(file.tellg()) : 0),
                   '\0');
  file.seekg(-std::ssize(text), std::ios::end).read(text.data(), std::ssize(text));
  std::erase(text, '\0');
  return text;
}

std::filesystem::path own_program() { return std::filesystem::read_symlink("/proc/self/exe"); }

ScratchFolder::ScratchFolder(const std::filesystem::path& parent) {
  std::string name = parent / ".gridcube-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    throw bad_input("cannot write in {}: {}.", parent.string(), std::strerror(errno));
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace gridcube
