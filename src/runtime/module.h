/* Device modules: libsprax-NAME.so, loaded when the device is first asked for. */
#ifndef SPX_RUNTIME_MODULE_H
#define SPX_RUNTIME_MODULE_H

#include <sprax/plugin.h>

/* The context of "opencl" or "cuda", which lasts as long as the process. Any other name, or a
 * missing module, driver or device, is SPRAX_ERROR_DEVICE. */
sprax_status spx_module_context(const char *name, const sprax_context **context);

/* A driver does not survive a fork: in the child of a process that opened one, this fails, and
 * nothing may call the device. */
sprax_status spx_device_usable(void);

#endif
