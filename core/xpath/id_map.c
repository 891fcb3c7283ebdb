#include "xpath/id_map.h"

static tl_id_entry *slot_of(const tl_id_map *map, uint32_t key) {
    size_t mask = map->capacity - 1, index = (size_t)(key * 0x9E3779B97F4A7C15U >> 32) & mask;
    while (map->entries[index].key && map->entries[index].key != key)
        index = (index + 1) & mask;
    return &map->entries[index];
}

const uint32_t *tl_id_map_find(const tl_id_map *map, tl_node_id id) {
    const tl_id_entry *entry = map->count ? slot_of(map, id + 1) : NULL;
    return entry && entry->key ? &entry->value : NULL;
}

static bool grow(tl_id_map *map) {
    tl_id_map larger = {NULL, map->count, map->capacity ? 4 * map->capacity : 64};
    if (!(larger.entries = tl_allocate_zeroed(larger.capacity * sizeof *larger.entries)))
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].key)
            *slot_of(&larger, map->entries[i].key) = map->entries[i];
    tl_free(map->entries);
    *map = larger;
    return true;
}

bool tl_id_map_add(tl_id_map *map, tl_node_id id, uint32_t value) {
    if (2 * map->count >= map->capacity && !grow(map))
        return false;
    *slot_of(map, id + 1) = (tl_id_entry){id + 1, value};
    map->count++;
    return true;
}
