/* A map from node ids to numbers, whose cost follows its size and not the tree's. */
#pragma once

#include "dom/dom.h"

typedef struct tl_id_entry {
    uint32_t key; /* the id plus one */
    uint32_t value;
} tl_id_entry;

/* All zeros is an empty map. Its holder frees `entries`. */
typedef struct tl_id_map {
    tl_id_entry *entries;
    size_t count, capacity;
} tl_id_map;

/* The value, valid until the next change; or NULL. */
const uint32_t *tl_id_map_find(const tl_id_map *map, tl_node_id id);
/* For an id that is absent. False if memory ran out. */
bool tl_id_map_add(tl_id_map *map, tl_node_id id, uint32_t value);
