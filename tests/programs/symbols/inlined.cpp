// Works 60 ms in a function that is inlined twice over. The tests find the lines by their comments.
#include "spin.h"

namespace geometry {

INLINE void innermost(int ms) {
  SPIN_MS(ms);  // line of the work
}

INLINE void inner(int ms) {
  innermost(ms);  // line of the inner call
}

template <typename Number>
struct Mesh {
  FRAME static void refine(Number ms) {
    inner(ms);  // line of the outer call
  }
};

}  // namespace geometry

int main(int argc, char**) {
  geometry::Mesh<int>::refine(60 * argc);  // line in main
}
