#pragma once

#include <variant>

#include "report/plot.hpp"

namespace gridcube::report {

// An HTML page. Everything given to it is text, and is escaped here.
class Page {
 public:
  void finding(std::string_view text);
  void heading(std::string_view text);
  void subheading(std::string_view text);
  void paragraph(std::string_view text);
  void preformatted(std::string_view text);
  // The first row is the header.
  void table(std::string_view caption, const std::vector<Texts>& rows);
  void add(Plot plot);

  const std::vector<Plot>& plots() const { return plots_; }
  std::string html(const Texts& svgs) const;

 private:
  std::string summary() const;

  Texts findings_;
  Texts headings_;
  // Markup, or the number of a plot.
  std::vector<std::variant<std::string, std::size_t>> blocks_;
  std::vector<Plot> plots_;
};

}  // namespace gridcube::report
