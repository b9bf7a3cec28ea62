#include <boost/context/fiber.hpp>

#include "spin.h"

extern "C" FRAME void in_fiber() { SPIN_MS(60); }

int main() {
  boost::context::fiber([](boost::context::fiber&& caller) {
    in_fiber();
    return std::move(caller);
  }).resume();
}
