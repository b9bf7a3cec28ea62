#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace caseprof::text {

// Rust's older mangling is a C++ path that ends in a hash. Gives such a symbol without what follows that.
std::optional<std::string_view> legacy_rust_symbol(std::string_view symbol);

// Decodes such a path, and drops the hashes of both manglings. Any other name stays.
std::string without_rust_hashes(std::string_view name);

// "<a::Table<T> as b::Index>::get::<u8>" is "a::Table<T>::get<u8>", which reads as C++ does.
std::string as_plain_rust_path(std::string_view name);

}  // namespace caseprof::text
