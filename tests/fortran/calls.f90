! The module's calls on one process. An argument names a misuse, which must stop the program.
program calls
    use, intrinsic :: iso_fortran_env, only: real64
    use sprax
    implicit none
    integer, parameter :: start(4) = [1, 3, 6, 8], col(7) = [1, 2, 1, 2, 3, 2, 3]
    real(real64), parameter :: value(7) = [4, -1, -2, 5, -1, -3, 6], b(3) = [2, 5, 12]
    real(real64), parameter :: known(3) = [1, 2, 3]
    complex(real64), parameter :: turn = (0.6_real64, 0.8_real64)
    type(sprax_matrix) :: a
    type(sprax_solver) :: solver
    type(sprax_result) :: result
    real(real64) :: x(3), table(2, 3)
    complex(real64) :: z(3)
    integer :: stat
    character(20) :: misuse

    call get_command_argument(1, misuse)
    if (misuse == "unset") call a%multiply(known, x)
    if (misuse == "uncreated") call solver%solve(b, x, result)
    if (misuse == "short") call a%set_csr(start, col(:6), value)
    if (misuse == "option") call a%set_csr(start, col, value, options="rtoll=1")

    call a%set_csr(start, col, value)
    call sprax_solve(a, b, x, result, "method=gmres preconditioner=jacobi")
    call check(result%converged .and. all(abs(x - known) < 1e-7), "a real solve")
    call check(result%method == "gmres" .and. result%preconditioner == "jacobi", "the names")
    call check(result%iterations == 3 .and. result%residual < 1e-8 .and. result%seconds > 0, "the figures")
    call sprax_solve(a, turn * b, z, result)
    call check(all(abs(z - turn * known) < 1e-7), "a complex b for a real matrix")
    call sprax_solve(a, b, x, result, "method=gmres preconditioner=none max_iterations=1")
    call check(.not. result%converged .and. len(result%message) > 0, "falling short")

    table(1, :) = known
    call a%multiply(table(1, :), table(2, :))
    call check(all(abs(table(2, :) - b) < 1e-14), "strided arrays")

    call solver%create(a, "method=gmres preconditioner=none")
    call a%set_csr(start, col, 2 * value)
    call solver%solve(b, x, result)
    call check(all(abs(2 * x - known) < 1e-7), "new values")
    call solver%solve(b, x, result, use_guess=.true.)
    call check(result%converged .and. result%iterations == 0, "a guess")
    call solver%solve(b(:2), x, result, stat=stat)
    call check(stat /= 0 .and. .not. result%converged, "a short b")
    call a%set_csr(start, col + 1, value, stat=stat)
    call check(stat /= 0, "a column past the end")
    call check(index(sprax_last_error(), "col") > 0, "its message")
    call a%destroy()
    call solver%solve(b, x, result, stat=stat)
    call check(stat == 0 .and. all(abs(2 * x - known) < 1e-7), "a solver that outlives its matrix")
    call solver%destroy()

    call a%set_csr(start, col, turn * value)
    call a%multiply(cmplx(known, kind=real64), z)
    call check(all(abs(z - turn * b) < 1e-14), "a complex matrix")
    call a%destroy()

    call a%set_triplets(3, 1, [1, 2, 3, 3], [1, 1, 1, 1], [real(real64) :: 1, 1, 0.5, 0.5])
    call sprax_solve(a, known, x(:1), result)
    call check(abs(x(1) - 2) < 1e-7, "least squares from repeated triplets")
    call a%destroy()
    call a%set_triplets(1, 2, [1], [2], [turn])
    call a%multiply([turn, 2 * conjg(turn)], z(:1))
    call check(abs(z(1) - 2) < 1e-14, "complex triplets")
    call a%destroy()
    call a%set_csr([1], [integer ::], [real(real64) ::], cols=3)
    call a%multiply(known, x(:0))
    call a%destroy()
    print "(a)", "passed"

contains

    subroutine check(holds, what)
        logical, intent(in) :: holds
        character(*), intent(in) :: what
        if (.not. holds) error stop what
    end subroutine
end program
