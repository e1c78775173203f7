! Rank r holds 10 r rows of a tridiagonal matrix, so rank 0 has none. The solution is x_i = i.
program on_ranks
    use, intrinsic :: iso_fortran_env, only: real64
    use mpi_f08
    use sprax
    implicit none
    integer, allocatable :: start(:), col(:)
    real(real64), allocatable :: value(:), known(:), b(:), x(:)
    type(sprax_matrix) :: a
    type(sprax_solver) :: solver
    type(sprax_result) :: result
    integer :: rank, ranks, first, n, i, j

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks)
    first = 5 * rank * (rank - 1) + 1
    n = 5 * ranks * (ranks - 1)
    start = [1]
    allocate(col(0), value(0), b(10 * rank), x(10 * rank))
    known = [(i, i = first, first + 10 * rank - 1)]
    do i = first, first + 10 * rank - 1
        col = [col, (j, j = max(i - 1, 1), min(i + 1, n))]
        value = [value, (merge(4.0_real64, -1.0_real64, j == i), j = max(i - 1, 1), min(i + 1, n))]
        start = [start, size(col) + 1]
    end do

    call a%set_csr(start, col, value, comm=MPI_COMM_WORLD%MPI_VAL)
    call a%multiply(known, b)
    if (any(abs(b - 2 * known - merge(n + 1, 0, nint(known) == n)) > 1e-12)) error stop "the product"
    call solver%create(a)
    call a%set_csr(start, col, 2 * value)
    call solver%solve(b, x, result)
    if (.not. result%converged .or. any(abs(2 * x - known) > 1e-5)) error stop "the solve"
    call solver%destroy()
    call a%destroy()
    if (rank == 0) print "(a)", "passed"
    call MPI_Finalize()
end program
