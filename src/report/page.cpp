#include "report/page.hpp"

#include <boost/property_tree/detail/xml_parser_utils.hpp>

namespace gridcube::report {
namespace {

constexpr std::string_view page_head = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,"><title>Gridcube report</title>
<style>
body { font: 16px/1.5 sans-serif; color: #111; background: #fff; max-width: 1400px; margin: 2em auto; padding: 0 1em; }
figure { display: inline-block; width: min(100%, 680px); margin: 0.5em 0; vertical-align: top; }
table { border-collapse: collapse; margin: 0.5em 0; font-variant-numeric: tabular-nums; }
th, td { padding: 0.15em 0.8em; text-align: right; border-bottom: 1px solid #ddd; }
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
void Page::heading(std::string_view text) { blocks_.emplace_back(element("h2", text)); }
void Page::paragraph(std::string_view text) { blocks_.emplace_back(element("p", text)); }
void Page::preformatted(std::string_view text) { blocks_.emplace_back(element("pre", text)); }

void Page::table(std::string_view caption, const std::vector<Texts>& rows) {
  constexpr std::size_t most_rows = 300;
  std::string markup = "<details>" + element("summary", caption) + "<table>\n";
  for (std::size_t row = 0; row < std::min(rows.size(), most_rows); ++row) {
    markup += "<tr>";
    for (const std::string& cell : rows[row]) markup += element(row == 0 ? "th" : "td", cell);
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

std::string Page::html(const Texts& svgs) const {
  constexpr std::size_t most_findings = 30;
  std::string page = fmt::format("{}<h2>Findings</h2>\n<ul>\n", page_head);
  for (std::size_t i = 0; i < std::min(findings_.size(), most_findings); ++i) page += findings_[i];
  if (findings_.size() > most_findings)
    page += element(
        "li", fmt::format("{} more are in the tables below.", findings_.size() - most_findings));
  page += "</ul>\n";
  for (const auto& block : blocks_) {
    if (const auto* markup = std::get_if<std::string>(&block)) {
      page += *markup;
      continue;
    }
    const std::size_t plot = std::get<std::size_t>(block);
    page += fmt::format("<figure role=\"img\" aria-label=\"{}\">{}</figure>\n",
                        escape(plots_[plot].title()), svgs[plot].substr(svgs[plot].find("<svg")));
  }
  return page + "</body></html>\n";
}

}  // namespace gridcube::report
