// The C++ header: expressions, above all those that hold their own target, and exceptions.
#include <iostream>
#include <sprax/sprax.hpp>

using namespace sprax;

static int failures = 0;

static Vector of(double a, double b, double c)
{
    const double values[] = {a, b, c};
    return {SPRAX_DOUBLE, 3, 1, values, SPRAX_COPY};
}

static void expect(bool holds, int line)
{
    if (!holds) std::cerr << "failed at line " << line << '\n';
    failures += !holds;
}

template <typename Exception, typename Work> static bool throws(Work work)
try {
    work();
    return false;
} catch (const Exception &) {
    return true;
}

#define EXPECT_EQUAL(x, a, b, c) expect(norm(Vector(x) - of(a, b, c)) < 1e-7, __LINE__)
#define EXPECT_THROW(work, Exception) expect(throws<Exception>([&] { work; }), __LINE__)

int main()
try {
    const int32_t start[] = {0, 2, 5, 7}, col[] = {0, 1, 0, 1, 2, 1, 2};
    const double value[] = {4, -1, -2, 5, -1, -3, 6};
    const Matrix t({SPRAX_CSR, SPRAX_DOUBLE, 3, 3, 7, SPRAX_INT32, SPRAX_INT32, start, col, value});
    const Vector x = of(1, 2, 3), b = t * x, empty;
    Vector y;
    EXPECT_EQUAL(b, 2, 5, 12);
    EXPECT_EQUAL(2 * transpose(t) * x / 4, 0, 0, 8);
    EXPECT_EQUAL(2 * (b - x), 2, 6, 18);
    EXPECT_EQUAL(b - x + 3 * x, 4, 9, 18);
    EXPECT_EQUAL(t * (b - b + x), 2, 5, 12);
    EXPECT_EQUAL((y = x, y = t * y), 2, 5, 12);
    EXPECT_EQUAL((y = x, y = y - t * y), -1, -3, -9);
    EXPECT_EQUAL((y = x, y = t * y + x), 3, 7, 15);
    EXPECT_EQUAL((y = x, y = b + 2 * y), 4, 9, 18);
    EXPECT_EQUAL((y = x, y = 3 * y + y), 4, 8, 12);
    EXPECT_EQUAL((y = x, y -= t * x, y *= 2), -2, -6, -18);
    EXPECT_EQUAL(solve(t, b), 1, 2, 3);
    expect(dot(x, b) == Scalar(48), __LINE__);

    double mine[] = {1, 2, 3};
    Vector borrowing(SPRAX_DOUBLE, 3, 1, mine, SPRAX_BORROW);
    borrowing = t * borrowing;
    expect(mine[2] == 12, __LINE__);

    EXPECT_THROW(y = x + Vector(SPRAX_DOUBLE, 4), Error);
    EXPECT_THROW(y = t * empty, Error);
    EXPECT_THROW(Vector(empty + x), Error);
    EXPECT_THROW(Options("nonesuch=1"), Error);
    EXPECT_THROW(solve(t, b, "method=gmres preconditioner=none max_iterations=1"), NotConverged);
    return failures > 0;
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
