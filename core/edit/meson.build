core_sources += files(
  'output.c',
  'questions.c',
  'raw_text.c',
  'seam.c',
  'spelling.c',
  'writer.c',
)
