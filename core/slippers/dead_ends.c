/* Remembering failed chains, which is what keeps time linear.
 *
 * A chain that succeeds is paid for by the elements that it closes. One that fails closes nothing,
 * so the next such token would walk the same stack again. But once a chain reaches a real element,
 * the rest depends only on the token's symbol and on the elements from there outwards, and those
 * cannot change while that one is open. So each element is passed in vain once for each symbol. */
#include "slippers/engine.h"

/* A shorter walk is cheaper to repeat than to remember. */
enum { SHORTEST_REMEMBERED = 8 };

static bool is_as_it_was(const tl_slippers *builder, size_t depth, const tl_dead_end *dead_end) {
    return depth <= builder->depth && builder->frames[depth].stamp <= dead_end->time;
}

static tl_dead_ends *dead_ends_for(const tl_slippers *builder, const tl_offer *offer) {
    return &builder->dead_ends[2 * offer->symbol + offer->is_end_tag];
}

/* The dead end that the trial has walked into, if any. Outdated ones are dropped on the way. */
static tl_dead_end *dead_end_reached(const tl_trial *trial, const tl_offer *offer) {
    const tl_slippers *builder = trial->builder;
    if (!builder->dead_ends)
        return NULL;
    tl_dead_ends *known = dead_ends_for(builder, offer);
    for (; known->count; known->count--) {
        tl_dead_end *innermost = &known->items[known->count - 1];
        if (is_as_it_was(builder, innermost->floor, innermost))
            return is_as_it_was(builder, trial->depth, innermost) ? innermost : NULL;
    }
    return NULL;
}

bool tl_is_dead_end(const tl_trial *trial, const tl_offer *offer) {
    const tl_dead_end *dead_end = trial->asks_chooser ? NULL : dead_end_reached(trial, offer);
    if (!dead_end || offer->symbol != TL_SYMBOL_UNKNOWN || !offer->is_end_tag)
        return dead_end;
    /* Unknown names share a symbol and so a path, but this one may meet its element on it. */
    const tl_slippers *builder = trial->builder;
    size_t depth =
        offer->name < builder->unknown_capacity ? builder->unknown_depths[offer->name] : 0;
    return !depth || depth < dead_end->floor;
}

void tl_remember_dead_end(const tl_trial *trial, const tl_offer *offer) {
    tl_slippers *builder = trial->builder;
    if (trial->asks_chooser) {
        builder->wasted_choices += trial->length;
        return;
    }
    tl_dead_end *reached = dead_end_reached(trial, offer);
    if (reached) {
        reached->time = builder->clock;
        return;
    }
    if (builder->depth - trial->depth < SHORTEST_REMEMBERED)
        return;
    if (!builder->dead_ends)
        builder->dead_ends =
            tl_allocate_zeroed(2 * builder->grammar->symbol_count * sizeof *builder->dead_ends);
    if (!tl_allocated(builder, builder->dead_ends))
        return;
    tl_dead_ends *known = dead_ends_for(builder, offer);
    if (tl_allocated(builder, TL_RESERVE(known->items, known->capacity, known->count + 1)))
        known->items[known->count++] = (tl_dead_end){builder->clock, trial->depth};
}

void tl_dead_ends_free(tl_slippers *builder) {
    if (!builder->dead_ends)
        return;
    for (size_t i = 0; i < 2 * builder->grammar->symbol_count; i++)
        tl_free(builder->dead_ends[i].items);
    tl_free(builder->dead_ends);
}
