/* Modules: the parts with heavy dependencies, which lie beside libsprax and load when needed. */
#ifndef SPRAX_MODULES_H
#define SPRAX_MODULES_H

#include <sprax/core.h>

/* Those that are present, of openmpi, mpich, scalapack-openmpi, scalapack-mpich, opencl and cuda;
 * NULL past the last. None is loaded, so its own library or driver may still be missing. */
SPRAX_API const char *sprax_module_name(int index);

#endif
