/* The command line of a C compiler, sorted by the step that needs each part. */
#ifndef SPRAX_CC_ARGUMENTS_H
#define SPRAX_CC_ARGUMENTS_H

#include "optimise.h"

enum {
    PREPROCESSING = 1,
    COMPILING = 2,
    CHECKING = 4, /* warnings and dependency files: for the user's own text alone */
    LINKING = 8,
    C_SOURCE = 16,
    OTHER_INPUT = 32,
    OUTPUT = 64
};

typedef struct {
    const char *word, *value; /* the value of an option that takes the next word */
    unsigned role;
    const char *language; /* of an input, from -x; else "none" */
    bool replaced;        /* a source has become this object, or no word at all */
} argument;

typedef enum { TO_PROGRAM, TO_OBJECT, TO_ASSEMBLY, TO_C, NO_CODE } goal;

typedef struct {
    list all;
    settings settings;
    goal goal;
    const char *output;
    int inputs;
    bool help, show;
    bool writes_dependencies, names_dependency_file, names_target;
} command;

command read_command(int count, char **given);

/* Adds the words of the arguments that have any of these roles. */
void add_arguments(const command *c, unsigned roles, list *words);

#endif
