core_sources += files(
  'blocks.c',
  'contents.c',
  'editor.c',
  'ends.c',
  'events.c',
  'journal.c',
  'leaves.c',
  'resting.c',
  'starts.c',
)
