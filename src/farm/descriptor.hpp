#pragma once

#include <filesystem>
#include <string_view>
#include <utility>

namespace gridcube::farm {

// An open file or one end of a pipe, which programs that are started do not inherit.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int number() const { return number_; }
  bool is_open() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

struct Pipe {
  Pipe();

  Descriptor read_end;
  Descriptor write_end;
};

// A file that one rank appends to.
class AppendedFile {
 public:
  explicit AppendedFile(std::filesystem::path path);

  void append(std::string_view bytes);
  std::int64_t size() const { return size_; }
  int number() const { return file_.number(); }

 private:
  std::filesystem::path path_;
  Descriptor file_;
  std::int64_t size_;
};

}  // namespace gridcube::farm
