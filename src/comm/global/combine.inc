/* Updates of one real or integer type T, whose values run from LEAST to MOST. A complex element is
 * `parts` = 2 of them. */

static void NAME(start)(sprax_access_kind kind, int64_t count, void *items)
{
    for (int64_t k = 0; k < count; k++) ((T *)items)[k] = kind == SPRAX_ACCESS_MIN ? MOST : LEAST;
}

static void NAME(apply)(sprax_access_kind kind, int parts, int64_t count, const void *from,
                        const int32_t *index, void *into)
{
    for (int64_t k = 0; k < count; k++) {
        const T *offered = (const T *)from + k * parts;
        T *kept = (T *)into + (int64_t)index[k] * parts;
        if (kind == SPRAX_ACCESS_ADD)
            for (int part = 0; part < parts; part++) kept[part] += offered[part];
        else if (kind == SPRAX_ACCESS_MIN ? *offered < *kept : *offered > *kept)
            *kept = *offered;
    }
}

static const arithmetic NAME(arithmetic) = {NAME(start), NAME(apply)};

#undef T
#undef LEAST
#undef MOST
