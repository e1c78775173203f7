// The CG kernel of the NAS Parallel Benchmarks, alone or under mpiexec: inverse iteration for an
// eigenvalue, with 25 steps of conjugate gradients in place of each solve.
//
//     nas_cg [CLASS]
#include <chrono>
#include <cmath>
#include <cstdio>
#include <sprax/sprax.hpp>

struct Class {
    const char *name;
    int iterations;
    double shift, zeta;
};

static const Class classes[] = {
    {"S", 15, 10, 8.5971775078648},    {"W", 15, 12, 10.362595087124},
    {"A", 15, 20, 17.130235054029},    {"B", 75, 60, 22.712745482631},
    {"C", 75, 110, 28.973605592845},   {"D", 100, 500, 52.514532105794},
    {"E", 100, 1500, 77.522164599383}, {"F", 100, 5000, 107.3070826433}};
static const int steps = 25;

// The matrix is negative definite, which the recurrence does not mind.
static sprax::Vector conjugate_gradients(const sprax::Matrix &a, const sprax::Vector &x)
{
    sprax::Vector z = 0 * x, r = x, p = x, q;
    sprax::Scalar rho = dot(r, r);
    for (int step = 0; step < steps; step++) {
        q = a * p;
        const sprax::Scalar alpha = rho / dot(p, q), previous = rho;
        z += alpha * p;
        r -= alpha * q;
        rho = dot(r, r);
        p = r + (rho / previous) * p;
    }
    return z;
}

static bool run(const sprax::Comm &world, const Class &problem)
{
    const auto a = sprax::Matrix::gallery(world, std::string("nas-cg:") + problem.name);
    const auto start = std::chrono::steady_clock::now();
    sprax::check(sprax_matrix_tune(a.get(), int64_t{steps + 1} * problem.iterations, 0));
    sprax::Vector x = sprax::Vector::input_of(a);
    x.fill(1);
    long double zeta = 0, residual = 0;
    for (int iteration = 0; iteration < problem.iterations; iteration++) {
        const sprax::Vector z = conjugate_gradients(a, x);
        residual = sprax::norm(x - a * z);
        zeta = problem.shift + 1 / dot(x, z).real();
        x = z / norm(z);
    }
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    const long double error = std::abs(zeta - problem.zeta) / problem.zeta;
    if (world.rank() == 0)
        std::printf("class %s on %d ranks: %.3g s, last residual %.1Le, relative error %.1Le\nzeta "
                    "= %.13Lf\n",
                    problem.name, world.size(), taken.count(), residual, error, zeta);
    return error <= 1e-10;
}

int main(int count, char **words)
{
    try {
        const sprax::Comm world = sprax::Comm::world();
        for (const Class &problem : classes)
            if (problem.name == std::string(count > 1 ? words[1] : "S"))
                return run(world, problem) ? 0 : 1;
        std::fputs("the class must be S, W or one of A to F\n", stderr);
    } catch (const std::exception &error) {
        std::fprintf(stderr, "%s\n", error.what());
    }
    return 2;
}
