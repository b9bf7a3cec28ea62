#pragma once

#include <string>
#include <vector>

namespace search {

// Order records such as "Order 17: the blue kettle was shipped to depot D3", the same on every call.
std::vector<std::string> sample_orders(int count);

}  // namespace search
