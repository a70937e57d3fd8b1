/* Harris corners and the unsharp mask in Halide, as an optional peer; not for clang. Each is
   scheduled by hand as Halide's own applications are: strips of rows, vectors along them, and each
   producer in a window that slides down the strip. They are compiled before main starts. */

#include <Halide.h>

using namespace Halide;

namespace {

const int strip = 32, lanes = get_jit_target_from_environment().natural_vector_size<float>();
Var x("x"), y("y"), row("row");

struct filter {
  ImageParam input{Float(32), 2};
  Func output;

  explicit filter(void (*define)(filter &)) {
    define(*this);
    output.compile_jit();
  }

  void slide(std::initializer_list<Func> producers) {
    output.split(y, y, row, strip).vectorize(x, lanes);
    for (Func producer : producers)
      producer.store_at(output, y).compute_at(output, row).vectorize(x, lanes);
  }

  /* Both filters leave a margin of 2. */
  void run(int n, int m, float *image, float *result) {
    input.set(Buffer<float>(image, m, n));
    Buffer<float> inside(
        Runtime::Buffer<float>(result, m, n).cropped(0, 2, m - 4).cropped(1, 2, n - 4));
    output.realize(inside);
  }
};

Expr box(const Func &f) {
  Expr sum = 0.0F;
  for (int dy = -1; dy <= 1; dy++)
    sum += f(x - 1, y + dy) + f(x, y + dy) + f(x + 1, y + dy);
  return sum;
}

void define_harris(filter &f) {
  ImageParam &v = f.input;
  Func gx, gy, xx, xy, yy;
  gx(x, y) = (v(x + 1, y - 1) - v(x - 1, y - 1) + 2 * (v(x + 1, y) - v(x - 1, y)) +
              v(x + 1, y + 1) - v(x - 1, y + 1)) *
             (1.0F / 12);
  gy(x, y) = (v(x - 1, y + 1) - v(x - 1, y - 1) + 2 * (v(x, y + 1) - v(x, y - 1)) +
              v(x + 1, y + 1) - v(x + 1, y - 1)) *
             (1.0F / 12);
  xx(x, y) = gx(x, y) * gx(x, y);
  xy(x, y) = gx(x, y) * gy(x, y);
  yy(x, y) = gy(x, y) * gy(x, y);
  Expr trace = box(xx) + box(yy);
  f.output(x, y) = box(xx) * box(yy) - box(xy) * box(xy) - 0.04F * trace * trace;
  f.slide({gx, gy});
  gx.compute_with(gy, x);
}

void define_unsharp(filter &f) {
  ImageParam &v = f.input;
  Func down;
  down(x, y) =
      (v(x, y - 2) + 4 * v(x, y - 1) + 6 * v(x, y) + 4 * v(x, y + 1) + v(x, y + 2)) * (1.0F / 16);
  Expr soft =
      (down(x - 2, y) + 4 * down(x - 1, y) + 6 * down(x, y) + 4 * down(x + 1, y) + down(x + 2, y)) *
      (1.0F / 16);
  f.output(x, y) = select(abs(v(x, y) - soft) < 0.1F, v(x, y), 4 * v(x, y) - 3 * soft);
  f.slide({down});
}

filter harris_filter(define_harris), unsharp_filter(define_unsharp);

} // namespace

extern "C" void harris(int n, int m, float *image, float *result) {
  harris_filter.run(n, m, image, result);
}

extern "C" void unsharp(int n, int m, float *image, float *result) {
  unsharp_filter.run(n, m, image, result);
}
