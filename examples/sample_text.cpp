#include "sample_text.hpp"

#include <array>

namespace search {

std::vector<std::string> sample_orders(int count) {
  constexpr std::array colours{"red", "green", "blue"};
  constexpr std::array goods{"lamp", "chair", "kettle", "clock", "rug"};
  std::vector<std::string> orders;
  orders.reserve(count);
  for (int order = 0; order < count; ++order) {
    orders.push_back("Order " + std::to_string(order) + ": the " + colours[order % colours.size()] + " " +
                     goods[order % goods.size()] + " was shipped to depot D" + std::to_string(order % 7));
  }
  return orders;
}

}  // namespace search
