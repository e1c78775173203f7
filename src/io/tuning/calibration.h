/* Where calibrations leave their profiles. */
#ifndef SPX_IO_TUNING_CALIBRATION_H
#define SPX_IO_TUNING_CALIBRATION_H

#include "tune/profile.h"

/* As spx_profile_path, but it makes the default folder, and refuses what could not be written. */
sprax_status spx_profile_place(const sprax_options *options, spx_option which,
                               char path[SPX_PATH_ROOM]);

/* The same for the option `profile`, with the rates that it gives now. */
sprax_status spx_profile_open(const sprax_options *options, char path[SPX_PATH_ROOM],
                              spx_rates *rates);

#endif
