core_sources += files(
  'dead_ends.c',
  'elements.c',
  'findings.c',
  'grammar.c',
  'slippers.c',
  'thumb.c',
  'trial.c',
)
