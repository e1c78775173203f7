// Conjugate gradients as in Figure 4 of Brandes, Schricker and Soddemann (2017), for any format,
// type and context.
//
//     textbook_cg_cpp [MATRIX_FILE]
#include <iostream>
#include <sprax/sprax.hpp>

using sprax::Matrix, sprax::Scalar, sprax::Vector;

static void cg(Vector &x, const Matrix &A, const Vector &b, long double tol)
{
    Vector r = b - A * x;
    Vector d = r, z;
    Scalar rOld = dot(r, r);
    for (int64_t k = 0; k < 10 * A.rows() && norm(r) > tol; k++) {
        z = A * d;
        const Scalar alpha = rOld / dot(d, z);
        x = x + alpha * d;
        r = r - alpha * z;
        const Scalar rNew = dot(r, r);
        const Scalar beta = rNew / rOld;
        d = r + beta * d;
        rOld = rNew;
    }
}

int main(int argc, char **argv)
try {
    const Matrix A = argc > 1 ? Matrix::read(argv[1]) : Matrix::gallery("poisson27:20");
    Vector b(A.type(), A.rows()), x(A.type(), A.cols());
    b.fill(1);
    cg(x, A, b, 1e-5 * norm(b));
    const long double residual = norm(b - A * x) / norm(b);
    std::cout << "relative residual " << residual << '\n';
    return residual < 1e-4 ? 0 : 1;
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 2;
}
