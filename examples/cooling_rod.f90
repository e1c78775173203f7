! A rod whose ends are held at 0 cools by implicit Euler steps, which grow as it settles. Each step
! gives the matrix new values. It starts as a sine, which keeps its shape and decays at a known rate.
program cooling_rod
    use, intrinsic :: iso_fortran_env, only: real64
    use sprax
    implicit none
    integer, parameter :: n = 2000
    real(real64), parameter :: pi = acos(-1.0_real64), h = 1.0_real64 / (n + 1)
    integer :: start(n + 1), col(3 * n), i, step
    real(real64) :: value(3 * n), u(n), before(n), exact(n), dt
    type(sprax_matrix) :: a
    type(sprax_solver) :: solver
    type(sprax_result) :: result

    u = sin(pi * h * [(i, i = 1, n)])
    exact = u
    dt = 1e-4_real64
    do step = 1, 20
        call assemble()
        call a%set_csr(start, col, value)
        if (step == 1) call solver%create(a, "rtol=1e-9")
        before = u
        call solver%solve(before, u, result, use_guess=.true.)
        if (.not. result%converged) error stop result%message
        exact = exact / (1 + dt * (2 * sin(pi * h / 2) / h)**2)
        dt = 1.2_real64 * dt
    end do
    call solver%destroy()
    call a%destroy()

    print "(a, f8.6, a, es7.1)", "the middle is at ", u(n / 2), ", largest error ", maxval(abs(u - exact))
    if (maxval(abs(u - exact)) > 1e-7_real64) error stop "the error is too large"

contains

    ! The rows of 1 - dt d^2/dx^2.
    subroutine assemble()
        integer :: row, j, k
        k = 1
        do row = 1, n
            start(row) = k
            do j = max(row - 1, 1), min(row + 1, n)
                col(k) = j
                value(k) = merge(1 + 2 * dt / h**2, -dt / h**2, j == row)
                k = k + 1
            end do
        end do
        start(n + 1) = k
    end subroutine
end program
