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

/* This process is one of `size` ranks on its machine, which decides the device that it opens from
 * now on. The largest size counts. */
void spx_devices_share(int rank, int size);

#endif
