/* Lines of indices and numbers, read on threads: the body of a Matrix Market file, an edge list,
 * or plain columns. Blank lines and comments may come anywhere. */
#ifndef SPX_IO_TEXT_TABLE_H
#define SPX_IO_TEXT_TABLE_H

#include "io/reading.h"

typedef struct {
    int indices;     /* a line starts with this many: 0, 1 or 2 */
    int64_t numbers; /* and goes on with this many */
    bool skips_rest; /* and whatever follows is no fault */
    sprax_type real;
    char delimiter;   /* between fields, or 0 for blanks alone */
    int64_t base;     /* the least index, which is stored as 0 */
    int64_t size[2];  /* how many values each index may take */
    int64_t declared; /* the lines that a header promises, or -1 */
    int64_t likely;   /* the lines to make room for where none are promised */

    int64_t total;         /* the lines of all ranks */
    int64_t count, room;   /* this rank's */
    int64_t first, stride; /* without indices, its line k is line first + k stride of all */
    bool holds_opening;    /* its first line is the first of all */
    int32_t *index[2];
    void *value; /* line after line */
} spx_table;

/* Reads the rest of the source. Ranks take a range of a file each; of a stream they parse all, and
 * keep their share. Free the table even after a failure. */
sprax_status spx_table_read(spx_source *source, spx_table *table);
void spx_table_free(spx_table *table);

/* table_ranges.c: reads this rank's range of a file by `read`. *is_sound says whether all ranks'
 * ranges make the table promised; if not, the source is back where it was. */
sprax_status spx_table_read_range(spx_source *source, spx_table *table,
                                  sprax_status (*read)(spx_source *source, spx_table *table),
                                  bool *is_sound);

/* triplets.c: makes reading->sparse of lines with indices and no, one or two numbers, which with
 * a symmetry are half of it. The table is used up. */
sprax_status spx_table_assemble(const spx_source *source, spx_table *table, spx_symmetry symmetry,
                                spx_reading *reading);

#endif
