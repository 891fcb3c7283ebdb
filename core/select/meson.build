core_sources += files(
  'catalog.c',
  'index.c',
  'keys.c',
  'matcher.c',
  'memo.c',
  'program.c',
  'subject.c',
  'tree.c',
  'unfinished.c',
  'words.c',
)
