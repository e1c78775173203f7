/* What the subcommands share. To add one, write a file that defines its cli_command, declare that
 * here and list it in commands.c. */
#ifndef CLI_H
#define CLI_H

#include <sprax/sprax.h>
#include <stdio.h>

enum { CLI_MAX_FLAGS = 24 };

typedef struct {
    const char *name;     /* without the dashes */
    const char *argument; /* its name in the help, or NULL for a switch */
    const char *help;     /* NULL: the flag sets the library's option of that name */
    char letter;          /* or 0 */
} cli_flag;

/* One run of a subcommand. */
typedef struct {
    const struct cli_command *command;
    char **operands;
    int operand_count;
    const char *values[CLI_MAX_FLAGS]; /* by the command's flags: use cli_value */
    sprax_options *options;
    const sprax_comm *comm; /* the ranks that run it */
    bool json;
    bool fell_short; /* set it for exit status 1 */
} cli_call;

typedef struct cli_command {
    const char *name, *operands, *summary;
    const char *details, *examples; /* whole lines */
    int least_operands, most_operands;
    bool is_collective; /* under a launcher all ranks run it; otherwise rank 0 does, alone */
    cli_flag flags[CLI_MAX_FLAGS]; /* beside --json, --threads, --device, --set and --help */
    /* A failure's message is printed for it, and its status becomes the exit status. */
    sprax_status (*run)(cli_call *call);
    /* Commands named "NAME WORD", which stand in where that word comes next. NULL ends them. */
    const struct cli_command *const *actions;
} cli_command;

extern const cli_command cli_solve, cli_multiply, cli_convert, cli_list, cli_pagerank;
extern const cli_command cli_info, cli_bench, cli_calibrate, cli_partition, cli_fit, cli_lu;

/* commands.c */

extern const cli_command *const cli_commands[]; /* NULL ends them */

/* The command that the first word names, or the first two; *used says how many. NULL for none. */
const cli_command *cli_find_command(int count, char **words, int *used);

/* What holds for every command, as whole lines. */
extern const char cli_summary[], cli_matrix_note[], cli_examples[], cli_exit_note[];

void cli_print_overview(FILE *stream);
void cli_print_version(void);

/* man_page.c */

void cli_print_man_page(void);

/* completion.c */

sprax_status cli_print_completion_script(const char *shell);

/* What may stand for the last of the words after "sprax". */
void cli_print_completions(int count, char **words);

/* arguments.c */

/* A command's own flags, and those that all share. NULL past the last. */
const cli_flag *cli_own_flag(const cli_command *command, int index);
const cli_flag *cli_shared_flag(int index);
const char *cli_flag_help(const cli_flag *flag);

/* The library's option of this name, in which '-' stands for '_', or NULL. */
const sprax_option_info *cli_option(const char *name);

/* `words` starts with the command's name. It prints nothing. */
sprax_status cli_parse(int count, char **words, cli_call *call, bool *wants_help);
void cli_print_help(const cli_command *command);

/* The argument of one of the command's flags, "" for a switch, or NULL where it was not given. */
const char *cli_value(const cli_call *call, const char *flag);

/* A flag's argument as a number within bounds. Leaves *number alone where it was not given. */
sprax_status cli_number(const cli_call *call, const char *flag, double least, double most,
                        double *number);

/* What --transpose and --adjoint ask for. */
sprax_transpose cli_operation(const cli_call *call);

/* ranks.c */

/* Starts MPI where a launcher started the command. Only rank 0 keeps its standard output. */
sprax_status cli_join_ranks(const sprax_options *options);

/* Standard error on rank 0. What other ranks write to it is dropped. */
FILE *cli_errors(void);

/* Runs the subcommand on the ranks that it wants. */
sprax_status cli_run(cli_call *call);

/* The communicator, or NULL where there is one rank. */
const sprax_comm *cli_sharers(const cli_call *call);
bool cli_is_first(const cli_call *call);

/* Prints any rank's failure once, and gives every rank the same outcome. */
sprax_status cli_leave_ranks(sprax_status own, bool *fell_short);

/* files.c */

/* From a file, "-" or gallery:SPEC. `b` may be NULL, and is as in sprax_matrix_read. */
sprax_status cli_read_matrix(const cli_call *call, const char *name, sprax_matrix **a,
                             sprax_vector **b);

/* The rows or columns of op(A), which its vectors must match. */
typedef struct {
    int64_t size;
    const sprax_distribution *shared; /* NULL on one process */
} cli_side;

cli_side cli_rows_of(const sprax_matrix *a, sprax_transpose op);
cli_side cli_cols_of(const sprax_matrix *a, sprax_transpose op);
sprax_status cli_create_vector(sprax_type type, cli_side rows, int64_t columns, sprax_vector **x);

/* Refuses any other number of rows. A single row of that length is taken as a column. */
sprax_status cli_read_vector(const cli_call *call, const char *path, cli_side rows,
                             sprax_vector **x);

/* The text after "gallery:", or NULL where `name` is a file. */
const char *cli_gallery_spec(const char *name);

/* Makes *x complex if `other` is. */
sprax_status cli_match_type(sprax_type other, sprax_vector **x);

/* Call it before long work. A NULL path passes. */
sprax_status cli_check_output(const cli_call *call, const char *path, sprax_content content);
sprax_status cli_check_plot(const cli_call *call, const char *path);

bool cli_is_standard_output(const char *path);

/* Write through these: they keep a signal from leaving a temporary file behind. */
sprax_status cli_write_matrix(const cli_call *call, const sprax_matrix *a, const char *path);
sprax_status cli_write_vector(const cli_call *call, const sprax_vector *x, const char *path);
sprax_status cli_write_text(const char *text, const char *path);

/* Prints the library's text or JSON: on standard error where a file takes standard output. */
void cli_print_report(const cli_call *call, const char *report, bool output_is_taken);

/* system.c */

typedef enum { CLI_RHS_GIVEN, CLI_RHS_FILE, CLI_RHS_ONES } cli_rhs_origin;

/* From the operands A and B. Without B, b is the one in A's file, or else op(A) times ones. */
sprax_status cli_read_system(const cli_call *call, sprax_matrix **a, sprax_vector **b,
                             cli_rhs_origin *origin);
const char *cli_rhs_key(cli_rhs_origin origin);
void cli_describe_system(const sprax_matrix *a, cli_rhs_origin origin, FILE *stream);

/* Where the solve did not converge, says why and sets the exit status. */
void cli_heed_result(cli_call *call, const sprax_result *result);

/* json.c: prints one object. Inside an object each value has a key; elsewhere the key is NULL. */

void cli_json_open(const char *key, char bracket);
void cli_json_close(char bracket);
void cli_json_string(const char *key, const char *value); /* null for NULL */
void cli_json_integer(const char *key, int64_t value);
void cli_json_number(const char *key, double value); /* null unless finite */
void cli_json_bool(const char *key, bool value);
void cli_json_value(const char *key, const char *json); /* JSON that the library wrote */

/* progress.c: one line on standard error, where that is a terminal and the work is long. */

/* Names the work that starts now. The line shows it with the time taken. */
void cli_progress_begin(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Adds a bar, `share` full, and a note. */
void cli_progress_update(double share, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Erases the line: call it before printing. */
void cli_progress_end(void);

/* Redraws the line if that is due. */
void cli_progress_draw(void);

/* signals.c */

void cli_catch_signals(void);

/* While a file is being written, a signal waits for the writer to clean up. */
void cli_set_writing(bool writing);

/* Ends the process by the signal that was caught, if one was. */
void cli_obey_signal(void);

#endif
