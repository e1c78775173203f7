// sprax for C++17: handles that free themselves, exceptions, and the operators of a textbook.
//
// An expression such as b - A * x is evaluated when it is assigned, straight into its target. It
// refers to its operands, so do not keep one in an `auto` variable.
#ifndef SPRAX_SPRAX_HPP
#define SPRAX_SPRAX_HPP

#include <complex>
#include <memory>
#include <sprax/sprax.h>
#include <stdexcept>
#include <string>

namespace sprax
{

class Error : public std::runtime_error
{
  public:
    explicit Error(sprax_status code) : std::runtime_error(sprax_last_error()), status(code)
    {
    }
    sprax_status status;
};

class NotConverged : public std::runtime_error
{
  public:
    explicit NotConverged(const sprax_result &outcome)
        : std::runtime_error(outcome.message), result(outcome)
    {
    }
    sprax_result result;
};

inline void check(sprax_status status)
{
    if (status != SPRAX_OK) throw Error(status);
}

// Holds a value of any type. Real numbers convert to it.
using Scalar = std::complex<long double>;

namespace detail
{

inline sprax_scalar raw(Scalar a)
{
    return __extension__ sprax_scalar{a.real(), a.imag()};
}

template <typename T, void (*destroy)(T **)> class Handle
{
  public:
    T *get() const
    {
        return held.get();
    } // for the C functions

  protected:
    template <typename Constructor, typename... Arguments>
    void make(Constructor constructor, Arguments... arguments)
    {
        T *made = nullptr;
        check(constructor(arguments..., &made));
        held.reset(made);
    }

  private:
    struct Deleter {
        void operator()(T *handle) const
        {
            destroy(&handle);
        }
    };
    std::unique_ptr<T, Deleter> held;
};

} // namespace detail

class Options : public detail::Handle<sprax_options, sprax_options_destroy>
{
  public:
    Options(const char *settings = "") // as in "method=cg rtol=1e-6"
    {
        make(sprax_options_create, nullptr);
        check(sprax_options_parse(get(), settings));
    }
};

// What is made on a communicator is shared among its ranks, and all its operations are collective.
class Comm : public detail::Handle<sprax_comm, sprax_comm_destroy>
{
  public:
    explicit Comm(int handle, const Options &options = {}) // from MPI_Comm_c2f
    {
        make(sprax_comm_from_handle, handle, options.get());
    }

    static Comm world(const Options &options = {})
    {
        Comm comm;
        comm.make(sprax_comm_world, options.get());
        return comm;
    }

    int rank() const
    {
        return sprax_comm_rank(get());
    }
    int size() const
    {
        return sprax_comm_size(get());
    }

  private:
    Comm() = default;
};

class Distribution : public detail::Handle<sprax_distribution, sprax_distribution_destroy>
{
  public:
    // Any constructor of ranks.h: Distribution(sprax_distribution_block, comm.get(), n).
    template <typename... Parameters, typename... Arguments>
    explicit Distribution(sprax_status (*constructor)(Parameters...), Arguments... arguments)
    {
        make(constructor, arguments...);
    }

    int64_t owned() const
    {
        return sprax_distribution_owned(get());
    }
    int64_t to_global(int64_t local) const
    {
        return sprax_distribution_to_global(get(), local);
    }
};

class Matrix : public detail::Handle<sprax_matrix, sprax_matrix_destroy>
{
  public:
    explicit Matrix(const sprax_arrays &arrays, const Options &options = {},
                    sprax_ownership how = SPRAX_COPY)
    {
        make(sprax_matrix_from_arrays, &arrays, how, options.get());
    }

    Matrix(const sprax_arrays &own_rows, const Distribution &rows, const Options &options = {})
    {
        make(sprax_matrix_from_local, &own_rows, rows.get(), nullptr, options.get());
    }

    static Matrix read(const std::string &path, const Options &options = {})
    {
        return read_on(nullptr, path, options);
    }
    static Matrix read(const Comm &comm, const std::string &path, const Options &options = {})
    {
        return read_on(comm.get(), path, options);
    }

    static Matrix gallery(const std::string &spec, const Options &options = {})
    {
        Matrix a;
        a.make(sprax_gallery, spec.c_str(), options.get());
        return a;
    }
    static Matrix gallery(const Comm &comm, const std::string &spec, const Options &options = {})
    {
        Matrix a;
        a.make(sprax_gallery_shared, comm.get(), spec.c_str(), options.get());
        return a;
    }

    sprax_type type() const
    {
        return sprax_matrix_type(get());
    }
    int64_t rows() const
    {
        return sprax_matrix_rows(get());
    }
    int64_t cols() const
    {
        return sprax_matrix_cols(get());
    }

  private:
    Matrix() = default;

    static Matrix read_on(const sprax_comm *comm, const std::string &path, const Options &options)
    {
        Matrix a;
        a.make([&](sprax_matrix **made) {
            return sprax_matrix_read_shared(comm, path.c_str(), options.get(), made, nullptr);
        });
        return a;
    }
};

// alpha op(A)
struct Operator {
    Operator(const Matrix &matrix) : a(matrix.get())
    {
    }
    const sprax_matrix *a;
    sprax_transpose op = SPRAX_NO_TRANSPOSE;
    Scalar alpha = 1;
};

// alpha x, or alpha op(A) x
struct Term {
    Scalar alpha;
    const sprax_vector *x;
    const sprax_matrix *a = nullptr;
    sprax_transpose op = SPRAX_NO_TRANSPOSE;
};

struct Sum {
    Term first, second;
};

// A default-made vector is empty. Assigning gives a vector the expression's shape and type.
class Vector : public detail::Handle<sprax_vector, sprax_vector_destroy>
{
  public:
    Vector() = default;
    Vector(sprax_type type, int64_t rows, int64_t columns = 1) // all zeros
    {
        make(sprax_vector_create, type, rows, columns);
    }
    Vector(sprax_type type, int64_t rows, int64_t columns, const void *values, sprax_ownership how)
    {
        make(sprax_vector_from_array, type, rows, columns, values, how);
    }
    Vector(sprax_type type, const Distribution &rows, int64_t columns = 1,
           const void *own_values = nullptr, sprax_ownership how = SPRAX_COPY)
    {
        make(sprax_vector_from_local, type, rows.get(), columns, own_values, how);
    }

    // Zeros that the matrix can multiply, on its ranks if it has any.
    static Vector input_of(const Matrix &a)
    {
        return input_of(a, a.type(), 1);
    }
    static Vector input_of(const Matrix &a, sprax_type type, int64_t columns)
    {
        Vector x;
        x.make_zeros(type, a.cols(), sprax_matrix_col_distribution(a.get()), columns);
        return x;
    }

    Vector(const Vector &other) : Handle()
    {
        if (other.get()) *this = Term(other);
    }
    Vector(Vector &&) = default;
    Vector(const Term &term)
    {
        *this = term;
    }
    Vector(const Sum &sum)
    {
        *this = sum;
    }

    operator Term() const
    {
        return {1, get()};
    }

    Vector &operator=(const Vector &other)
    {
        return other.get() ? *this = Term(other) : *this = Vector();
    }
    Vector &operator=(Vector &&) = default;

    Vector &operator=(const Term &term)
    {
        if (term.a && term.x == get()) {
            const Vector product(term);
            return *this = product;
        }
        take_shape(term);
        accumulate(term, 0);
        return *this;
    }

    Vector &operator=(const Sum &sum)
    {
        const bool in_first = sum.first.x == get(), in_second = sum.second.x == get();
        const Term &own = in_second ? sum.second : sum.first,
                   &other = in_second ? sum.first : sum.second;
        if (get() && ((in_first && in_second) || (own.x == get() && own.a))) {
            const Vector apart(sum);
            return *this = apart;
        }
        if (!in_first && !in_second) *this = own;
        accumulate(other, in_first || in_second ? own.alpha : 1);
        return *this;
    }

    Vector &operator+=(const Term &term)
    {
        return *this = Sum{*this, term};
    }
    Vector &operator-=(Term term)
    {
        term.alpha = -term.alpha;
        return *this += term;
    }
    Vector &operator*=(Scalar alpha)
    {
        return *this = Term{alpha, get()};
    }

    void fill(Scalar value)
    {
        check(sprax_vector_fill(detail::raw(value), get()));
    }

    sprax_type type() const
    {
        return sprax_vector_type(get());
    }
    int64_t rows() const
    {
        return get() ? sprax_vector_rows(get()) : 0;
    }
    int64_t columns() const
    {
        return get() ? sprax_vector_columns(get()) : 0;
    }

  private:
    void make_zeros(sprax_type type, int64_t n, const sprax_distribution *shared, int64_t count)
    {
        if (shared)
            make(sprax_vector_from_local, type, shared, count, nullptr, SPRAX_COPY);
        else
            make(sprax_vector_create, type, n, count);
    }

    void take_shape(const Term &term)
    {
        if (!term.x) check(sprax_fail(SPRAX_ERROR_INPUT, "an expression holds an empty vector"));
        const auto length = term.op == SPRAX_NO_TRANSPOSE ? sprax_matrix_rows : sprax_matrix_cols;
        const int64_t n = term.a ? length(term.a) : sprax_vector_rows(term.x);
        const int64_t count = sprax_vector_columns(term.x);
        const auto side = term.op == SPRAX_NO_TRANSPOSE ? sprax_matrix_row_distribution
                                                        : sprax_matrix_col_distribution;
        const sprax_distribution *shared =
            term.a ? side(term.a) : sprax_vector_distribution(term.x);
        if (!get() || rows() != n || columns() != count || type() != sprax_vector_type(term.x) ||
            !sprax_vector_distribution(get()) != !shared)
            make_zeros(sprax_vector_type(term.x), n, shared, count);
    }

    // this = term + beta this
    void accumulate(const Term &term, Scalar beta)
    {
        const sprax_scalar alpha = detail::raw(term.alpha);
        check(term.a ? sprax_matrix_apply(term.a, term.op, alpha, term.x, detail::raw(beta), get())
                     : sprax_vector_add(alpha, term.x, detail::raw(beta), get()));
    }
};

inline Operator transpose(const Matrix &a)
{
    Operator b = a;
    b.op = SPRAX_TRANSPOSE;
    return b;
}
inline Operator adjoint(const Matrix &a)
{
    Operator b = a;
    b.op = SPRAX_ADJOINT;
    return b;
}
inline Operator operator*(Scalar alpha, Operator a)
{
    a.alpha *= alpha;
    return a;
}
inline Term operator*(const Operator &a, const Vector &x)
{
    return {a.alpha, x.get(), a.a, a.op};
}
inline Term operator*(Scalar alpha, Term x)
{
    x.alpha *= alpha;
    return x;
}
inline Term operator/(Term x, Scalar alpha)
{
    x.alpha /= alpha;
    return x;
}
inline Term operator-(const Term &x)
{
    return -1 * x;
}
inline Sum operator+(const Term &x, const Term &y)
{
    return {x, y};
}
inline Sum operator-(const Term &x, const Term &y)
{
    return {x, -y};
}
inline Sum operator*(Scalar alpha, const Sum &sum)
{
    return {alpha * sum.first, alpha * sum.second};
}

// A third term costs a temporary vector.
inline Vector operator+(const Sum &sum, const Term &x)
{
    Vector y = sum;
    y += x;
    return y;
}
inline Vector operator-(const Sum &sum, const Term &x)
{
    return sum + -x;
}

// The sum of conj(x_i) y_i.
inline Scalar dot(const Vector &x, const Vector &y)
{
    sprax_scalar sum = 0;
    check(sprax_vector_dot(x.get(), y.get(), &sum));
    return {__real__ sum, __imag__ sum};
}

inline long double norm(const Vector &x, sprax_norm which = SPRAX_NORM_2)
{
    long double size = 0;
    check(sprax_vector_norm(x.get(), which, &size));
    return size;
}

class Solver : public detail::Handle<sprax_solver, sprax_solver_destroy>
{
  public:
    explicit Solver(const Matrix &a, const Options &options = {})
    {
        make(sprax_solver_create, a.get(), options.get());
    }

    // Throws NotConverged, leaving the best iterate in x.
    sprax_result solve(const Vector &b, Vector &x, const sprax_request &request = {})
    {
        sprax_result result;
        check(sprax_solver_solve(get(), b.get(), &request, x.get(), &result));
        if (!result.converged) throw NotConverged(result);
        return result;
    }

    void update(const Matrix &a)
    {
        check(sprax_solver_update(get(), a.get()));
    }
};

inline Vector solve(const Matrix &a, const Vector &b, const Options &options = {})
{
    Vector x = Vector::input_of(a, b.get() ? b.type() : a.type(), b.columns());
    Solver(a, options).solve(b, x);
    return x;
}

} // namespace sprax

#endif
