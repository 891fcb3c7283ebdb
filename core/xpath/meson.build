core_sources += files(
  'booleans.c',
  'id_map.c',
  'model.c',
  'node_sets.c',
  'numbers.c',
  'steps.c',
  'strings.c',
  'xpath.c',
)
