#include "report/page.hpp"

#include <boost/property_tree/detail/xml_parser_utils.hpp>

namespace gridcube::report {
namespace {

constexpr std::string_view page_head = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,"><title>Gridcube report</title>
<style>
body { font: 16px/1.5 sans-serif; color: #111; background: #fff; max-width: 1500px; margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere; }
p, li { max-width: 60em; }
h2 { margin-top: 1.6em; border-bottom: 1px solid #ccc; }
.figures { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 400px), 1fr)); gap: 1em; margin: 1em 0; }
figure { margin: 0; }
details { overflow-x: auto; }
table { border-collapse: collapse; margin: 0.5em 0; font-variant-numeric: tabular-nums; overflow-wrap: normal; }
th, td { padding: 0.15em 0.8em; text-align: right; border-bottom: 1px solid #ddd; white-space: nowrap; }
td.long { text-align: left; white-space: normal; min-width: 18em; }
pre { background: #f4f4f4; padding: 0.7em; white-space: pre-wrap; overflow-wrap: anywhere; }
image { image-rendering: pixelated; }
summary { cursor: pointer; }
</style></head><body>
<h1>Gridcube report</h1>
)";

std::string escape(std::string_view text) {
  return boost::property_tree::xml_parser::encode_char_entities(std::string(text));
}

std::string element(std::string_view tag, std::string_view text) {
  return fmt::format("<{0}>{1}</{0}>\n", tag, escape(text));
}

}  // namespace

void Page::finding(std::string_view text) { findings_.push_back(element("li", text)); }
void Page::subheading(std::string_view text) { blocks_.emplace_back(element("h3", text)); }
void Page::paragraph(std::string_view text) { blocks_.emplace_back(element("p", text)); }
void Page::preformatted(std::string_view text) { blocks_.emplace_back(element("pre", text)); }

void Page::heading(std::string_view text) {
  blocks_.emplace_back(fmt::format("<h2 id=\"s{}\">{}</h2>\n", headings_.size(), escape(text)));
  headings_.push_back(escape(text));
}

void Page::table(std::string_view caption, const std::vector<Texts>& rows) {
  constexpr std::size_t most_rows = 300;
  std::string markup = "<details>" + element("summary", caption) + "<table>\n";
  for (std::size_t row = 0; row < std::min(rows.size(), most_rows); ++row) {
    markup += "<tr>";
    for (const std::string& cell : rows[row]) {
      markup += row > 0 && cell.size() > 40
                    ? fmt::format("<td class=\"long\">{}</td>\n", escape(cell))
                    : element(row == 0 ? "th" : "td", cell);
    }
  }
  markup += "</table>";
  if (rows.size() > most_rows)
    markup += element(
        "p", fmt::format("`gridcube export` has the other {} rows.", rows.size() - most_rows));
  blocks_.emplace_back(markup + "</details>\n");
}

void Page::add(Plot plot) {
  if (plot.empty()) return;
  blocks_.emplace_back(plots_.size());
  plots_.push_back(std::move(plot));
}

// The findings and the contents.
std::string Page::summary() const {
  constexpr std::size_t most_findings = 30;
  std::string page = "<h2>Findings</h2>\n<ul>\n";
  for (std::size_t i = 0; i < std::min(findings_.size(), most_findings); ++i) page += findings_[i];
  if (findings_.size() > most_findings)
    page += element(
        "li", fmt::format("{} more are in the tables below.", findings_.size() - most_findings));
  page += "</ul>\n<h2>Contents</h2>\n<ol>\n";
  for (std::size_t i = 0; i < headings_.size(); ++i)
    page += fmt::format("<li><a href=\"#s{}\">{}</a></li>\n", i, headings_[i]);
  return page + "</ol>\n";
}

std::string Page::html(const Texts& svgs) const {
  std::string page = std::string(page_head) + summary();
  bool is_among_figures = false;
  for (const auto& block : blocks_) {
    const auto* plot = std::get_if<std::size_t>(&block);
    if (is_among_figures != (plot != nullptr))
      page += plot != nullptr ? "<div class=\"figures\">\n" : "</div>\n";
    is_among_figures = plot != nullptr;
    page += plot == nullptr ? std::get<std::string>(block)
                            : fmt::format("<figure role=\"img\" aria-label=\"{}\">{}</figure>\n",
                                          escape(plots_[*plot].title()),
                                          svgs[*plot].substr(svgs[*plot].find("<svg")));
  }
  if (is_among_figures) page += "</div>\n";
  return page + "</body></html>\n";
}

}  // namespace gridcube::report
