#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace caseprof::text {

// Code that the linker has merged for several functions bears all their names, with this between them.
inline constexpr std::string_view between_alternatives = " or ";

// Only the name itself, unless it is such a name.
std::vector<std::string_view> alternatives_of(std::string_view name);

// A function's printable name, then ever shorter spellings: without its parameters, its template
// arguments, its return type, and its scopes one by one.
std::vector<std::string> spellings_of(std::string_view name);

// Of the one with its scopes, but nothing else. Those after it only drop outer scopes.
std::size_t index_of_bare(std::span<const std::string> spellings);

// Without what a programmer does not write: ABI tags, clone suffixes, and anonymous or versioning namespaces.
std::string as_written_in_source(std::string_view name);

// The longest of the spellings that fits, else the start of the shortest.
std::string fit_spelling(std::span<const std::string> spellings, std::size_t columns);

}  // namespace caseprof::text
