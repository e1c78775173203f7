/* Reading and writing files. The path "-" is standard input or output.
 *
 * A reader finds the format and compression from the content, and names the file, line and cause
 * of whatever it refuses. A writer takes both from the extension; its file appears whole or not at
 * all, and its numbers read back exactly. */
#ifndef SPRAX_IO_H
#define SPRAX_IO_H

#include <sprax/ranks.h>

/* Values are real or complex as in the file, in the precision of the `precision` option.
 * `b` may be NULL; otherwise it receives the file's own right-hand side, or NULL. */
SPRAX_API sprax_status sprax_matrix_read(const char *path, const sprax_options *options,
                                         sprax_matrix **a, sprax_vector **b);
SPRAX_API sprax_status sprax_matrix_write(const sprax_matrix *a, const char *path,
                                          const sprax_options *options);

SPRAX_API sprax_status sprax_vector_read(const char *path, const sprax_options *options,
                                         sprax_vector **x);
SPRAX_API sprax_status sprax_vector_write(const sprax_vector *x, const char *path,
                                          const sprax_options *options);

/* Reads whichever the file holds: a sparse matrix into *a, or dense columns into *x. The other
 * becomes NULL. The two readers above convert instead. */
SPRAX_API sprax_status sprax_file_read(const char *path, const sprax_options *options,
                                       sprax_matrix **a, sprax_vector **x, sprax_vector **b);

/* The same three for the ranks of `comm`, which get their rows by the `distribution` option. They
 * accept and refuse the same files, with the same messages. Standard input is rank 0's. A NULL
 * `comm` is the reader above. The writers take what ranks share too: then rank 0 makes the file,
 * with the bytes that one process would write. All of these are collective. */
SPRAX_API sprax_status sprax_matrix_read_shared(const sprax_comm *comm, const char *path,
                                                const sprax_options *options, sprax_matrix **a,
                                                sprax_vector **b);
SPRAX_API sprax_status sprax_vector_read_shared(const sprax_comm *comm, const char *path,
                                                const sprax_options *options, sprax_vector **x);
SPRAX_API sprax_status sprax_file_read_shared(const sprax_comm *comm, const char *path,
                                              const sprax_options *options, sprax_matrix **a,
                                              sprax_vector **x, sprax_vector **b);

/* Writes text to a file that appears whole or not at all. */
SPRAX_API sprax_status sprax_text_write(const char *text, const char *path);

typedef enum { SPRAX_CONTENT_MATRIX, SPRAX_CONTENT_VECTOR, SPRAX_CONTENT_TEXT } sprax_content;

/* Refuses now, before long work, a path that a writer would refuse. It leaves nothing behind. */
SPRAX_API sprax_status sprax_output_check(const char *path, sprax_content content,
                                          const sprax_options *options);

#endif
