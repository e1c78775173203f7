! sprax for Fortran 2018, through ISO_C_BINDING. Compile this file with your program, since .mod
! files do not carry between compilers.
!
! Indices count from 1, but those in error messages from 0. Values are real(c_double) or
! complex(c_double_complex). `options` is text such as "rtol=1e-10 threads=4". A failure stops the
! program with its message, unless `stat` is present, which is then not 0: see sprax_last_error.
! Arrays that are too short, and handles that are not set, always stop it.
module sprax
    use, intrinsic :: iso_c_binding
    implicit none
    private
    public :: sprax_matrix, sprax_solver, sprax_result, sprax_solve, sprax_last_error

    ! Assignment shares the handle: destroy only one of the copies.
    type :: sprax_matrix
        type(c_ptr) :: handle = c_null_ptr
    contains
        generic :: set_csr => csr_real, csr_complex
        generic :: set_triplets => triplets_real, triplets_complex
        generic :: multiply => multiply_real, multiply_complex
        procedure :: destroy => destroy_matrix
        procedure, private :: csr_real, csr_complex, triplets_real, triplets_complex
        procedure, private :: multiply_real, multiply_complex
    end type

    ! It keeps its set-up from one solve to the next, and follows its matrix's new values.
    type :: sprax_solver
        type(c_ptr) :: handle = c_null_ptr
        type(c_ptr), private :: matrix = c_null_ptr ! the solver keeps it alive
    contains
        procedure :: create => create_solver
        generic :: solve => solve_real, solve_complex
        procedure :: destroy => destroy_solver
        procedure, private :: solve_real, solve_complex
    end type

    ! Not converging is a result, not a failure: x is then the best that was found.
    type :: sprax_result
        logical :: converged = .false.
        integer(c_int64_t) :: iterations = 0
        real(c_double) :: residual = 0, seconds = 0
        character(:), allocatable :: message, method, preconditioner
    end type

    interface sprax_solve
        module procedure solve_once_real, solve_once_complex
    end interface

    ! From here on, the enums, structs and functions of the C headers.
    integer(c_int), parameter :: ok = 0
    integer(c_int), parameter :: double = 1, complex_double = 4
    integer(c_int), parameter :: csr = 0, triplets = 2, int32 = 0, copy = 0, borrow = 1

    type, bind(c) :: c_arrays
        integer(c_int) :: layout, type
        integer(c_int64_t) :: rows, cols, entries
        integer(c_int) :: row_type = int32, col_type = int32
        type(c_ptr) :: row = c_null_ptr, col = c_null_ptr, value = c_null_ptr
    end type

    type, bind(c) :: c_request
        integer(c_int) :: op = 0
        logical(c_bool) :: use_guess = .false.
        type(c_ptr) :: options = c_null_ptr
        type(c_funptr) :: monitor = c_null_funptr
        type(c_ptr) :: monitor_data = c_null_ptr
    end type

    type, bind(c) :: c_result
        logical(c_bool) :: converged
        integer(c_int) :: reason
        integer(c_int64_t) :: iterations
        real(c_double) :: residual, projected
        logical(c_bool) :: factorised
        real(c_double) :: seconds
        character(kind=c_char) :: method(64), preconditioner(64), format(64), device(64)
        integer(c_int) :: ranks
        character(kind=c_char) :: message(512)
    end type

    abstract interface
        subroutine destructor(handle) bind(c)
            import
            type(c_ptr) :: handle
        end subroutine
    end interface
    procedure(destructor), bind(c) :: sprax_matrix_destroy, sprax_vector_destroy, &
        sprax_solver_destroy, sprax_options_destroy, sprax_comm_destroy, sprax_distribution_destroy

    ! Each is spelled out, since gfortran 12 loses `value` in a call through an abstract interface.
    interface
        type(c_ptr) function c_last_error() bind(c, name="sprax_last_error")
            import
        end function
        integer(c_size_t) function strlen(text) bind(c)
            import
            type(c_ptr), value :: text
        end function
        integer(c_int) function sprax_options_create(base, options) bind(c)
            import
            type(c_ptr), value :: base
            type(c_ptr) :: options
        end function
        integer(c_int) function sprax_options_parse(options, settings) bind(c)
            import
            type(c_ptr), value :: options
            character(kind=c_char) :: settings(*)
        end function
        integer(c_int) function sprax_comm_from_handle(handle, options, comm) bind(c)
            import
            integer(c_int), value :: handle
            type(c_ptr), value :: options
            type(c_ptr) :: comm
        end function
        integer(c_int) function sprax_distribution_sized(comm, count, rows) bind(c)
            import
            type(c_ptr), value :: comm
            integer(c_int64_t), value :: count
            type(c_ptr) :: rows
        end function
        integer(c_int64_t) function sprax_distribution_size(d) bind(c)
            import
            type(c_ptr), value :: d
        end function
        integer(c_int64_t) function sprax_distribution_owned(d) bind(c)
            import
            type(c_ptr), value :: d
        end function
        type(c_ptr) function sprax_matrix_row_distribution(a) bind(c)
            import
            type(c_ptr), value :: a
        end function
        type(c_ptr) function sprax_matrix_col_distribution(a) bind(c)
            import
            type(c_ptr), value :: a
        end function
        integer(c_int) function sprax_matrix_from_arrays(arrays, how, options, a) bind(c)
            import
            type(c_arrays) :: arrays
            integer(c_int), value :: how
            type(c_ptr), value :: options
            type(c_ptr) :: a
        end function
        integer(c_int) function sprax_matrix_from_local(arrays, rows, cols, options, a) bind(c)
            import
            type(c_arrays) :: arrays
            type(c_ptr), value :: rows, cols, options
            type(c_ptr) :: a
        end function
        integer(c_int) function sprax_matrix_update(a, arrays, how) bind(c)
            import
            type(c_ptr), value :: a
            type(c_arrays) :: arrays
            integer(c_int), value :: how
        end function
        integer(c_int) function sprax_matrix_multiply(a, x, y) bind(c)
            import
            type(c_ptr), value :: a, x, y
        end function
        integer(c_int) function sprax_vector_from_array(type, rows, columns, values, how, x) bind(c)
            import
            integer(c_int), value :: type, how
            integer(c_int64_t), value :: rows, columns
            type(c_ptr), value :: values
            type(c_ptr) :: x
        end function
        integer(c_int) function sprax_vector_from_local(type, rows, columns, values, how, x) bind(c)
            import
            integer(c_int), value :: type, how
            integer(c_int64_t), value :: columns
            type(c_ptr), value :: rows, values
            type(c_ptr) :: x
        end function
        integer(c_int) function sprax_solver_create(a, options, solver) bind(c)
            import
            type(c_ptr), value :: a, options
            type(c_ptr) :: solver
        end function
        integer(c_int) function sprax_solver_solve(solver, b, request, x, result) bind(c)
            import
            type(c_ptr), value :: solver, b, x
            type(c_request) :: request
            type(c_result) :: result
        end function
    end interface

contains

    ! Why this thread's last failed call failed.
    function sprax_last_error() result(message)
        character(:), allocatable :: message
        character(kind=c_char), pointer :: letters(:)
        call c_f_pointer(c_last_error(), letters, [strlen(c_last_error()) + 1])
        message = text_of(letters)
    end function

    function text_of(letters) result(text)
        character(kind=c_char), intent(in) :: letters(:)
        character(findloc(letters, c_null_char, 1) - 1) :: text
        text = transfer(letters(:len(text)), text)
    end function

    subroutine finish(status, stat)
        integer(c_int), intent(in) :: status
        integer, intent(out), optional :: stat
        if (present(stat)) then
            stat = status
        else if (status /= ok) then
            call require(.false., sprax_last_error())
        end if
    end subroutine

    subroutine require(holds, fault)
        logical, intent(in) :: holds
        character(*), intent(in) :: fault
        if (.not. holds) error stop "sprax: " // fault
    end subroutine

    integer(c_int) function make_options(text, options) result(status)
        character(*), intent(in), optional :: text
        type(c_ptr), intent(out) :: options
        status = sprax_options_create(c_null_ptr, options)
        if (status == ok .and. present(text)) status = sprax_options_parse(options, text // c_null_char)
    end function

    ! c_loc is not defined for an empty array.
    type(c_ptr) function address_of(values)
        type(*), intent(in), target :: values(..)
        address_of = c_null_ptr
        if (size(values) > 0) address_of = c_loc(values)
    end function

    ! Row i has the entries start(i) to start(i + 1) - 1. The matrix is square unless `cols` is
    ! given. With `comm`, an MPI communicator's integer handle, these are this rank's rows, with
    ! global columns. A matrix that is already set is updated, and keeps its options and ranks.
    subroutine csr_real(a, start, col, value, cols, comm, options, stat)
        class(sprax_matrix), intent(inout) :: a
        integer(c_int32_t), intent(in) :: start(:), col(:)
        real(c_double), intent(in), contiguous, target :: value(:)
        integer, intent(in), optional :: cols, comm
        character(*), intent(in), optional :: options
        integer, intent(out), optional :: stat
        call finish(set_csr(a, start, col, double, value, cols, comm, options), stat)
    end subroutine

    subroutine csr_complex(a, start, col, value, cols, comm, options, stat)
        class(sprax_matrix), intent(inout) :: a
        integer(c_int32_t), intent(in) :: start(:), col(:)
        complex(c_double_complex), intent(in), contiguous, target :: value(:)
        integer, intent(in), optional :: cols, comm
        character(*), intent(in), optional :: options
        integer, intent(out), optional :: stat
        call finish(set_csr(a, start, col, complex_double, value, cols, comm, options), stat)
    end subroutine

    integer(c_int) function set_csr(a, start, col, type, value, cols, comm, options) result(status)
        class(sprax_matrix), intent(inout) :: a
        integer(c_int32_t), intent(in) :: start(:), col(:)
        integer(c_int), intent(in) :: type
        type(*), intent(in), target :: value(:)
        integer, intent(in), optional :: cols, comm
        character(*), intent(in), optional :: options
        type(c_arrays) :: arrays
        type(c_ptr) :: ranks, own_rows, rows
        integer :: entries
        call require(size(start) > 0, "start needs an element for each row, and one more")
        entries = start(size(start)) - 1
        call require(min(size(col), size(value)) >= entries, "col or value is shorter than start says")
        arrays = c_arrays(csr, type, size(start) - 1, size(start) - 1, entries, value=address_of(value))
        ranks = c_null_ptr
        own_rows = c_null_ptr
        status = ok
        if (present(comm) .and. .not. c_associated(a%handle)) then
            status = sprax_comm_from_handle(int(comm, c_int), c_null_ptr, ranks)
            if (status == ok) status = sprax_distribution_sized(ranks, arrays%rows, own_rows)
        end if
        rows = own_rows
        if (c_associated(a%handle)) rows = sprax_matrix_row_distribution(a%handle)
        if (c_associated(rows)) arrays%cols = sprax_distribution_size(rows)
        if (present(cols)) arrays%cols = cols
        if (status == ok) status = set(a, arrays, start - 1, col(:entries) - 1, rows, options)
        call sprax_distribution_destroy(own_rows)
        call sprax_comm_destroy(ranks)
    end function

    ! Entry k is value(k), in row(k) and col(k). Repeated ones add up, as in finite elements.
    subroutine triplets_real(a, rows, cols, row, col, value, options, stat)
        class(sprax_matrix), intent(inout) :: a
        integer, intent(in) :: rows, cols
        integer(c_int32_t), intent(in) :: row(:), col(:)
        real(c_double), intent(in), contiguous, target :: value(:)
        character(*), intent(in), optional :: options
        integer, intent(out), optional :: stat
        call finish(set_triplets(a, rows, cols, row, col, double, value, options), stat)
    end subroutine

    subroutine triplets_complex(a, rows, cols, row, col, value, options, stat)
        class(sprax_matrix), intent(inout) :: a
        integer, intent(in) :: rows, cols
        integer(c_int32_t), intent(in) :: row(:), col(:)
        complex(c_double_complex), intent(in), contiguous, target :: value(:)
        character(*), intent(in), optional :: options
        integer, intent(out), optional :: stat
        call finish(set_triplets(a, rows, cols, row, col, complex_double, value, options), stat)
    end subroutine

    integer(c_int) function set_triplets(a, rows, cols, row, col, type, value, options) result(status)
        class(sprax_matrix), intent(inout) :: a
        integer, intent(in) :: rows, cols
        integer(c_int32_t), intent(in) :: row(:), col(:)
        integer(c_int), intent(in) :: type
        type(*), intent(in), target :: value(:)
        character(*), intent(in), optional :: options
        call require(all([size(row), size(col)] == size(value)), "row, col and value differ in size")
        status = set(a, c_arrays(triplets, type, rows, cols, size(value), value=address_of(value)), &
                     row - 1, col - 1, c_null_ptr, options)
    end function

    ! `row` and `col` count from 0.
    integer(c_int) function set(a, described, row, col, rows, options) result(status)
        class(sprax_matrix), intent(inout) :: a
        type(c_arrays), intent(in) :: described
        integer(c_int32_t), intent(in), contiguous, target :: row(:), col(:)
        type(c_ptr), intent(in) :: rows
        character(*), intent(in), optional :: options
        type(c_arrays) :: arrays
        type(c_ptr) :: parsed
        arrays = described
        arrays%row = address_of(row)
        arrays%col = address_of(col)
        if (c_associated(a%handle)) then
            status = sprax_matrix_update(a%handle, arrays, copy)
            return
        end if
        status = make_options(options, parsed)
        if (status == ok .and. c_associated(rows)) then
            status = sprax_matrix_from_local(arrays, rows, c_null_ptr, parsed, a%handle)
        else if (status == ok) then
            status = sprax_matrix_from_arrays(arrays, copy, parsed, a%handle)
        end if
        call sprax_options_destroy(parsed)
    end function

    subroutine destroy_matrix(a)
        class(sprax_matrix), intent(inout) :: a
        call sprax_matrix_destroy(a%handle)
    end subroutine

    ! A vector that borrows `values`: this rank's, where there is a distribution.
    integer(c_int) function lend(type, values, distribution, x) result(status)
        integer(c_int), intent(in) :: type
        type(*), intent(in), target :: values(:)
        type(c_ptr), intent(in) :: distribution
        type(c_ptr), intent(out) :: x
        integer(c_int64_t), parameter :: columns = 1
        if (c_associated(distribution)) then
            call require(size(values) == sprax_distribution_owned(distribution), &
                         "a vector needs an element for each of this rank's rows")
            status = sprax_vector_from_local(type, distribution, columns, address_of(values), borrow, x)
        else
            status = sprax_vector_from_array(type, size(values, kind=c_int64_t), columns, &
                                             address_of(values), borrow, x)
        end if
    end function

    ! The two sides of A x = y, which the caller destroys.
    integer(c_int) function lend_sides(a, type, x_values, y_values, x, y) result(status)
        type(c_ptr), intent(in) :: a
        integer(c_int), intent(in) :: type
        type(*), intent(in), target :: x_values(:), y_values(:)
        type(c_ptr), intent(out) :: x, y
        call require(c_associated(a), "the matrix is not set, or the solver not created")
        y = c_null_ptr
        status = lend(type, x_values, sprax_matrix_col_distribution(a), x)
        if (status == ok) status = lend(type, y_values, sprax_matrix_row_distribution(a), y)
    end function

    ! y = A x.
    subroutine multiply_real(a, x, y, stat)
        class(sprax_matrix), intent(in) :: a
        real(c_double), intent(in), contiguous, target :: x(:)
        real(c_double), intent(out), contiguous, target :: y(:)
        integer, intent(out), optional :: stat
        call finish(multiply(a, double, x, y), stat)
    end subroutine

    subroutine multiply_complex(a, x, y, stat)
        class(sprax_matrix), intent(in) :: a
        complex(c_double_complex), intent(in), contiguous, target :: x(:)
        complex(c_double_complex), intent(out), contiguous, target :: y(:)
        integer, intent(out), optional :: stat
        call finish(multiply(a, complex_double, x, y), stat)
    end subroutine

    integer(c_int) function multiply(a, type, x_values, y_values) result(status)
        class(sprax_matrix), intent(in) :: a
        integer(c_int), intent(in) :: type
        type(*), intent(in), target :: x_values(:)
        type(*), intent(inout), target :: y_values(:)
        type(c_ptr) :: x, y
        status = lend_sides(a%handle, type, x_values, y_values, x, y)
        if (status == ok) status = sprax_matrix_multiply(a%handle, x, y)
        call sprax_vector_destroy(y)
        call sprax_vector_destroy(x)
    end function

    subroutine create_solver(solver, a, options, stat)
        class(sprax_solver), intent(inout) :: solver
        type(sprax_matrix), intent(in) :: a
        character(*), intent(in), optional :: options
        integer, intent(out), optional :: stat
        type(c_ptr) :: parsed
        integer(c_int) :: status
        call require(c_associated(a%handle), "the matrix is not set")
        call solver%destroy()
        status = make_options(options, parsed)
        if (status == ok) status = sprax_solver_create(a%handle, parsed, solver%handle)
        if (status == ok) solver%matrix = a%handle
        call sprax_options_destroy(parsed)
        call finish(status, stat)
    end subroutine

    subroutine destroy_solver(solver)
        class(sprax_solver), intent(inout) :: solver
        call sprax_solver_destroy(solver%handle)
        solver%matrix = c_null_ptr
    end subroutine

    ! From x = 0, or with `use_guess` from what x holds.
    subroutine solve_real(solver, b, x, result, use_guess, stat)
        class(sprax_solver), intent(in) :: solver
        real(c_double), intent(in), contiguous, target :: b(:)
        real(c_double), intent(inout), contiguous, target :: x(:)
        type(sprax_result), intent(out) :: result
        logical, intent(in), optional :: use_guess
        integer, intent(out), optional :: stat
        call finish(solve(solver, double, b, x, result, use_guess), stat)
    end subroutine

    subroutine solve_complex(solver, b, x, result, use_guess, stat)
        class(sprax_solver), intent(in) :: solver
        complex(c_double_complex), intent(in), contiguous, target :: b(:)
        complex(c_double_complex), intent(inout), contiguous, target :: x(:)
        type(sprax_result), intent(out) :: result
        logical, intent(in), optional :: use_guess
        integer, intent(out), optional :: stat
        call finish(solve(solver, complex_double, b, x, result, use_guess), stat)
    end subroutine

    integer(c_int) function solve(solver, type, b_values, x_values, result, use_guess) result(status)
        class(sprax_solver), intent(in) :: solver
        integer(c_int), intent(in) :: type
        type(*), intent(in), target :: b_values(:)
        type(*), intent(inout), target :: x_values(:)
        type(sprax_result), intent(out) :: result
        logical, intent(in), optional :: use_guess
        type(c_ptr) :: b, x
        type(c_request) :: request
        type(c_result) :: found
        if (present(use_guess)) request%use_guess = use_guess
        status = lend_sides(solver%matrix, type, x_values, b_values, x, b)
        if (status == ok) status = sprax_solver_solve(solver%handle, b, request, x, found)
        call sprax_vector_destroy(b)
        call sprax_vector_destroy(x)
        if (status /= ok) return
        result%converged = found%converged
        result%iterations = found%iterations
        result%residual = found%residual
        result%seconds = found%seconds
        result%message = text_of(found%message)
        result%method = text_of(found%method)
        result%preconditioner = text_of(found%preconditioner)
    end function

    subroutine solve_once_real(a, b, x, result, options, stat)
        type(sprax_matrix), intent(in) :: a
        real(c_double), intent(in), contiguous, target :: b(:)
        real(c_double), intent(out), contiguous, target :: x(:)
        type(sprax_result), intent(out) :: result
        character(*), intent(in), optional :: options
        integer, intent(out), optional :: stat
        type(sprax_solver) :: solver
        call solver%create(a, options, stat)
        if (c_associated(solver%handle)) call solver%solve(b, x, result, stat=stat)
        call solver%destroy()
    end subroutine

    subroutine solve_once_complex(a, b, x, result, options, stat)
        type(sprax_matrix), intent(in) :: a
        complex(c_double_complex), intent(in), contiguous, target :: b(:)
        complex(c_double_complex), intent(out), contiguous, target :: x(:)
        type(sprax_result), intent(out) :: result
        character(*), intent(in), optional :: options
        integer, intent(out), optional :: stat
        type(sprax_solver) :: solver
        call solver%create(a, options, stat)
        if (c_associated(solver%handle)) call solver%solve(b, x, result, stat=stat)
        call solver%destroy()
    end subroutine
end module
