#include "symbols/kernel_symbols.hpp"

#include <algorithm>
#include <charconv>

#include "os/files.hpp"
#include "text/demangle.hpp"

namespace caseprof::symbols {
namespace {

// The list has no sizes. No function is this long, so an address further from its symbol is in unlisted code.
constexpr std::uint64_t longest_kernel_function = 256 * 1024;

}  // namespace

KernelSymbols::KernelSymbols(std::string_view kallsyms) {
  // Each line is "ADDRESS TYPE NAME", and for a module a tab and "[MODULE]".
  while (!kallsyms.empty()) {
    const std::string_view line = kallsyms.substr(0, kallsyms.find('\n'));
    kallsyms.remove_prefix(std::min(line.size() + 1, kallsyms.size()));
    std::uint64_t address = 0;
    const std::string_view rest =
        line.substr(std::from_chars(line.begin(), line.end(), address, 16).ptr - line.begin());
    if (address == 0 || rest.size() < 4 || rest[0] != ' ' || rest[2] != ' ') continue;
    std::string_view name = text::without_suffixes(rest.substr(3, rest.find('\t') - 3));
    const bool is_code = std::string_view("tTwW").find(rest[1]) != std::string_view::npos;
    if (!is_code || name == "_etext" || name == "_einittext") name = {};
    symbols_.push_back(
        {address, static_cast<std::uint32_t>(names_.size()), static_cast<std::uint32_t>(name.size())});
    names_ += name;
  }
  const auto by_address = [](const Symbol& a, const Symbol& b) { return a.address < b.address; };
  // Only modules are out of order.
  const auto modules = std::is_sorted_until(symbols_.begin(), symbols_.end(), by_address);
  std::stable_sort(modules, symbols_.end(), by_address);
  std::inplace_merge(symbols_.begin(), modules, symbols_.end(), by_address);
}

const KernelSymbols& KernelSymbols::of_this_machine() {
  static const KernelSymbols symbols(os::try_read_file("/proc/kallsyms").value_or(""));
  return symbols;
}

std::string_view KernelSymbols::name_of(std::uint64_t address) const {
  auto next = std::partition_point(symbols_.begin(), symbols_.end(),
                                   [&](const Symbol& symbol) { return symbol.address <= address; });
  if (next == symbols_.begin()) return {};
  const std::uint64_t start = (next - 1)->address;
  if (address - start >= longest_kernel_function) return {};
  // A function shares its address with section marks such as `_stext`, which have more underscores.
  std::string_view best;
  for (; next != symbols_.begin() && (next - 1)->address == start; --next) {
    const auto name = std::string_view(names_).substr((next - 1)->name_offset, (next - 1)->name_size);
    if (name.find_first_not_of('_') <= best.find_first_not_of('_')) best = name;
  }
  return best;
}

bool KernelSymbols::contains(std::string_view name) const {
  return std::ranges::any_of(symbols_, [&](const Symbol& symbol) {
    return std::string_view(names_).substr(symbol.name_offset, symbol.name_size) == name;
  });
}

}  // namespace caseprof::symbols
