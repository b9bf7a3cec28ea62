#include "formats/svg.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <future>
#include <iterator>

#include "formats/flame_tree.hpp"
#include "formats/packed.hpp"
#include "profile/memo.hpp"
#include "profile/thread_groups.hpp"
#include "text/quantity.hpp"
#include "text/safe_text.hpp"
#include "text/short_names.hpp"
#include "web/flame_graph.css.hpp"
#include "web/flame_graph.js.hpp"

// The file holds the graph twice: drawn, for viewers without scripts, and as data, from which the script
// draws it again. Only the drawing leaves out narrow boxes and shortens long names, so zoom and search see
// everything.
namespace caseprof::formats {
namespace {

// In pixels; web/flame_graph.js draws with the same measures.
constexpr int page_width = 1200;
constexpr int page_margin = 12;
constexpr int row_height = 18;
constexpr int toolbar_height = 34;
constexpr double column_width = 6.65;
constexpr double label_padding = 4;
constexpr double narrowest_box = 0.5;
constexpr std::size_t fewest_label_columns = 3;

// Boxes too narrow for a label are left out of the still drawing, the narrowest first, as far as it has more.
constexpr std::size_t most_still_boxes = 400;
constexpr double widest_omitted_box = 8;
constexpr std::size_t tooltip_columns = 100;
// Names beyond that are templates', which pack to an eighth.
constexpr std::size_t most_plain_name_bytes = std::size_t{4} << 10;
constexpr std::size_t plain_bytes_per_name = 40;

// A main thread with less of the width than one in this many is shown alone at first.
constexpr std::int64_t main_thread_least_part = 4;

constexpr std::size_t fewest_boxes_for_a_thread = 20'000;
// In bytes. Growing a text of megabytes costs more than writing it.
constexpr std::size_t usual_line_size = 12;
constexpr std::size_t usual_size_per_name = 600;  // with its boxes

constexpr std::size_t title_columns = 110;
constexpr std::size_t note_columns = 170;

std::string colour_of(const FlameTree::Name& name) {
  if (name.text == profile::truncated_frame) return "#d9a5dd";
  if (name.text == profile::unsampled_frame) return "#c4c7cc";
  const std::uint64_t hash = text::stable_hash(name.text);
  if (name.kernel) return fmt::format("hsl({},62%,{}%)", 190 + hash % 29, 68 + hash % 11);
  return fmt::format("hsl({},88%,{}%)", 10 + hash % 37, 63 + hash % 11);
}

std::string legend_at(int bottom) {
  constexpr int entry_width = 96;
  int x = page_width - page_margin - 5 * entry_width;
  std::string legend = R"(<g id="legend">)";
  const auto entry = [&](std::string_view label, const FlameTree::Name& example, std::string_view style) {
    legend += fmt::format(R"(<g class="{}"><rect x="{}" y="{}" width="11" height="11" fill="{}"/>)"
                          R"(<text x="{}" y="{}">{}</text></g>)",
                          style, x, bottom - 10, colour_of(example), x + 16, bottom, label);
    x += entry_width;
  };
  entry("function", {"main"}, "");
  entry("inlined", {"main"}, "inlined");
  entry("kernel", {"main", true}, "");
  entry("truncated", {profile::truncated_frame}, "");
  entry("unsampled", {profile::unsampled_frame}, "");
  return legend + "</g>\n";
}

// Breaks printable text at spaces, and inside a word that is longer than a line.
std::vector<std::string> wrap_note(std::string_view text) {
  std::vector<std::string> lines;
  while (text::display_width(text) > note_columns) {
    const std::size_t fitting = text::clip(text, note_columns).size() - std::string_view("…").size();
    const std::size_t space = text.rfind(' ', fitting);
    lines.emplace_back(text.substr(0, space == std::string_view::npos ? fitting : space + 1));
    text.remove_prefix(lines.back().size());
  }
  lines.emplace_back(text);
  return lines;
}

// One line for each box. Most boxes are the only callee of the one before and as wide, and their lines leave
// out the depth and the total.
std::string lines_of(const FlameTree& tree) {
  std::string lines;
  lines.reserve(tree.boxes.size() * usual_line_size);
  const FlameTree::Box* previous = nullptr;
  for (const FlameTree::Box& box : tree.boxes) {
    std::array<char, 64> line;
    char* end = fmt::format_to(line.data(), FMT_COMPILE("{} {}"), box.name, int{box.inlined});
    if (previous == nullptr || box.depth != previous->depth + 1 || box.total != previous->total)
      end = fmt::format_to(end, FMT_COMPILE(" {} {}"), std::uint32_t{box.depth}, box.total);
    *end++ = '\n';
    lines.append(line.data(), end - line.data());
    previous = &box;
  }
  return lines;
}

class FlameGraphWriter {
 public:
  // `main_thread` is empty, or one of the root frames, which are all titles of thread groups.
  FlameGraphWriter(const profile::Profile& source, std::string_view main_thread)
      : source_(source),
        metric_(source.metrics().at(source.default_metric)),
        iterations_(source.iterations),
        tree_(build_flame_tree(source, source.default_metric, main_thread)),
        total_(static_cast<double>(tree_.boxes.front().total)),
        is_by_thread_(!main_thread.empty() && tree_.boxes.size() > 1),
        opens_on_main_thread_(is_by_thread_ &&
                              tree_.boxes[1].total < tree_.boxes[0].total / main_thread_least_part) {}

  std::string write(std::string_view title) && {
    draw_heading(title);
    if (total_ == 0) {
      draw_line("empty", 44, "This profile is empty: nothing was recorded.");
      bottom_ += row_height;
    } else {
      body_.reserve(tree_.names.size() * usual_size_per_name + tree_.boxes.size() * usual_line_size);
      auto lines = std::async(tree_.boxes.size() < fewest_boxes_for_a_thread
                                  ? std::launch::deferred
                                  : std::launch::async | std::launch::deferred,
                              lines_of, std::cref(tree_));
      thread_local profile::Memo<std::string, std::vector<std::string>> spellings;
      for (const FlameTree::Name& name : tree_.names)
        looks_.push_back({colour_of(name), spellings.get(std::string(name.text),
                                                         [&] { return text::spellings_of(name.text); })});
      const int toolbar_top = bottom_ + 6;
      draw_boxes(toolbar_top + toolbar_height);
      draw_toolbar(toolbar_top);
      add_names();
      add_tree(lines.get());
      put("<script><![CDATA[\n{}]]></script>\n", web::flame_graph_js);
    }
    body_.insert(
        0, fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}">
<title>{2}</title>
<style><![CDATA[
{3}]]></style>
<rect class="page" width="100%" height="100%" fill="#fff"/>
)",
                       page_width, bottom_ + page_margin, text::escape_markup(title), web::flame_graph_css));
    return std::move(body_ += "</svg>\n");
  }

 private:
  struct Look {
    std::string colour;
    std::vector<std::string> spellings;
    std::string tooltip;  // escaped, once a box needs it
  };

  struct Figures {
    std::int64_t total = -1;
    std::int64_t self = -1;
    std::string text;
  };

  template <typename... Arguments>
  void put(fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
    fmt::format_to(std::back_inserter(body_), pattern, std::forward<Arguments>(arguments)...);
  }

  std::string quantity(std::int64_t value) const {
    return text::escape_markup(text::format_quantity(static_cast<double>(value), metric_.unit));
  }

  void draw_line(std::string_view style, int height, std::string_view text) {
    bottom_ += height;
    put("<text class=\"{}\" x=\"{}\" y=\"{}\">{}</text>\n", style, page_margin, bottom_,
        text::escape_markup(text));
  }

  void draw_heading(std::string_view title) {
    constexpr int heading_height = 28;
    constexpr int summary_height = 21;
    draw_line("heading", heading_height, text::clip(text::printable(title), title_columns));
    std::string summary = fmt::format("{}: {}", metric_.name, text::format_quantity(total_, metric_.unit));
    if (source_.duration_ns > 0) {
      summary += ", recorded over " + text::format_time(source_.duration_ns);
    }
    draw_line("summary", summary_height, summary);
    static const std::string legend = legend_at(heading_height + summary_height);
    if (total_ != 0) body_ += legend;
    for (const std::string& note : source_.notes) {
      for (const std::string& line : wrap_note(text::printable(note))) draw_line("note", 17, line);
    }
    if (opens_on_main_thread_)
      draw_line("note", 17, "The graph opens on the main thread. Choose another, or all, from the list.");
    if (tree_.omits_negative_values) draw_line("note", 17, "Stacks with negative values are left out.");
  }

  std::string per_iteration(std::int64_t value) const {
    if (iterations_ <= 0) return "";
    return "; " +
           text::escape_markup(
               text::format_quantity(static_cast<double>(value) / iterations_, metric_.unit)) +
           " per iteration";
  }

  // Compiled patterns, and no floating point, which take most of the time otherwise.
  void draw_box(const FlameTree::Box& box, double x, int y, double width) {
    Look& look = looks_[box.name];
    if (look.tooltip.empty())
      look.tooltip = text::escape_markup(text::fit_spelling(look.spellings, tooltip_columns));
    // A caller and its callee often have the same figures.
    if (figures_.total != box.total || figures_.self != box.self) {
      figures_ = {box.total, box.self,
                  fmt::format("{}, {}; self {}{}", quantity(box.total),
                              text::escape_markup(text::format_share(static_cast<double>(box.total), total_)),
                              quantity(box.self), per_iteration(box.total))};
    }
    const std::int64_t left = std::llround(100 * x);
    const std::int64_t span = std::llround(100 * width);
    body_ += fmt::format(FMT_COMPILE(R"(<g{}><title>{}{} ({})</title>)"
                                     R"(<rect x="{}.{:02}" y="{}" width="{}.{:02}" height="{}" fill="{}"/>)"),
                         box.inlined ? R"( class="inlined")" : "", look.tooltip,
                         box.inlined ? " [inlined]" : "", figures_.text, left / 100, left % 100, y,
                         span / 100, span % 100, row_height - 1, look.colour);
    const auto columns = static_cast<std::size_t>(std::max(0.0, width - 2 * label_padding) / column_width);
    if (columns >= fewest_label_columns) {
      body_ +=
          fmt::format(FMT_COMPILE(R"(<text x="{}" y="{}">{}</text>)"), std::llround(x + label_padding),
                      y + row_height - 6, text::escape_markup(text::fit_spelling(look.spellings, columns)));
    }
    body_ += "</g>\n";
  }

  double narrowest_still_box(double scale) const {
    std::vector<double> widths;
    for (const FlameTree::Box& box : tree_.boxes) {
      if (const double width = static_cast<double>(box.total) * scale; width >= narrowest_box)
        widths.push_back(width);
    }
    if (widths.size() <= most_still_boxes) return narrowest_box;
    std::ranges::nth_element(widths, widths.begin() + most_still_boxes, std::greater());
    return std::min(std::nextafter(widths[most_still_boxes], page_width), widest_omitted_box);
  }

  void draw_boxes(int top) {
    const std::int64_t shown = tree_.boxes[opens_on_main_thread_ ? 1 : 0].total;
    const double scale = (page_width - 2 * page_margin) / static_cast<double>(shown);
    const double narrowest = narrowest_still_box(scale);
    put("<g id=\"boxes\" transform=\"translate({},{})\">\n", page_margin, top);
    std::int64_t passed = 0;         // the weight to the left of the next box
    std::vector<std::int64_t> ends;  // by depth, of the boxes on the way to it
    for (const FlameTree::Box& box : tree_.boxes) {
      if (box.depth < ends.size()) passed = ends[box.depth];
      ends.resize(box.depth);
      ends.push_back(passed + box.total);
      const double width = static_cast<double>(std::min(box.total, shown)) * scale;
      if (width < narrowest || passed >= shown) continue;
      const int y = static_cast<int>(box.depth) * row_height;
      draw_box(box, static_cast<double>(passed) * scale, y, width);
      bottom_ = std::max(bottom_, top + y + row_height);
    }
    put("</g>\n");
  }

  // Shown by the script. It follows the boxes in the file, so that it covers them when the page scrolls.
  void draw_toolbar(int top) {
    put(R"(<foreignObject id="toolbar" y="{}" width="100%" height="{}" display="none">)"
        R"(<div xmlns="http://www.w3.org/1999/xhtml"><button id="reset">Reset zoom</button>{})"
        R"(<span id="hovered-name"></span><span id="hovered-value"></span><span id="matched"></span>)"
        R"html(<input id="search" type="search" aria-label="Search" placeholder="Search (regular expression)"/>)html"
        "</div></foreignObject>\n",
        top, toolbar_height,
        is_by_thread_ ? fmt::format(R"(<select id="threads" aria-label="Threads" data-first="{:d}"/>)",
                                    opens_on_main_thread_)
                      : "");
  }

  // One line for each name: its colour, which spelling is the bare one, and the spellings. Printable text has
  // no tabs or line breaks.
  void add_names() {
    std::size_t size = 0;
    for (const Look& look : looks_) {
      for (const std::string& spelling : look.spellings) size += spelling.size();
    }
    const bool is_packed = size > most_plain_name_bytes + plain_bytes_per_name * looks_.size();
    std::string lines;
    for (const Look& look : looks_) {
      fmt::format_to(std::back_inserter(lines), "{}\t{}", look.colour, text::index_of_bare(look.spellings));
      for (const std::string& spelling : look.spellings)
        (lines += '\t') += is_packed ? spelling : text::escape_markup(spelling);
      lines += '\n';
    }
    put("<metadata id=\"{}\">{}</metadata>\n", is_packed ? "packed-names" : "names",
        is_packed ? packed(lines) : lines);
  }

  void add_tree(std::string_view lines) {
    put(R"(<metadata id="tree" data-unit="{}" data-iterations="{}">)", text::escape_markup(metric_.unit),
        iterations_);
    body_ += lines;
    put("</metadata>\n");
  }

  const profile::Profile& source_;
  const profile::Metric& metric_;
  double iterations_;
  FlameTree tree_;
  double total_;
  bool is_by_thread_;
  bool opens_on_main_thread_;
  std::vector<Look> looks_;  // by name
  Figures figures_;          // of the last box drawn
  std::string body_;
  int bottom_ = 0;  // of what is drawn so far
};

}  // namespace

std::string write_svg(const profile::Profile& profile, std::string_view title) {
  if (!profile::is_viewed_by_thread(profile)) return FlameGraphWriter(profile, {}).write(title);
  const profile::ThreadGroups groups = profile::group_threads(profile);
  return FlameGraphWriter(profile::under_thread_titles(profile, groups), groups.titles.front()).write(title);
}

extern const Writer svg_writer{
    .name = "svg", .extension = ".svg", .is_always_stored = true, .write = write_svg, .holds_notes = true};

}  // namespace caseprof::formats
