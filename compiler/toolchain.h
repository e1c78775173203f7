/* The real compiler, and where sprax and MPI are. */
#ifndef SPRAX_CC_TOOLCHAIN_H
#define SPRAX_CC_TOOLCHAIN_H

#include "support.h"

#include <sys/types.h>

/* The start of its command line: SPRAX_CC, or the compiler that built sprax. */
list compiler_words(void);

void add_include_flags(list *words);
void add_link_flags(list *words);
const char *notation_header(void);

/* Runs a program, with no shell, and returns its exit status. */
int run(list words);

/* Returns how a child process ended, as waitpid does. An interruption ends both. */
int wait_for(pid_t process);

/* A path in a folder of our own, which goes when the process ends. */
const char *temporary_file(const char *name);

#endif
