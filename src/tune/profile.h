/* The machine profile: the model's rates, as `sprax calibrate` fitted them or as built in. */
#ifndef SPX_TUNE_PROFILE_H
#define SPX_TUNE_PROFILE_H

#include "base/options.h"
#include "base/text.h"
#include "tune/model.h"

enum { SPX_PATH_ROOM = 4096, SPX_NOTE_ROOM = 320 };

/* The file that the option `profile` or `lu_profile` stands for; "" where there is none. */
void spx_profile_path(const sprax_options *options, spx_option which, char path[SPX_PATH_ROOM]);

/* Never fails: the built-in rates stand in for a profile that cannot be used. `origin` says which
 * rates these are, and why. */
void spx_profile_load(const sprax_options *options, spx_rates *rates, char origin[SPX_NOTE_ROOM]);

/* As a member of an open JSON object. */
void spx_rank_rates_render(const spx_rates *rates, const char *key, spx_text *json);

/* The contents of a profile's file. */
void spx_profile_render(const spx_rates *rates, const char *processor, spx_text *json);

#endif
