core_sources += files(
  'attributes.c',
  'comment_states.c',
  'declaration_states.c',
  'declarations.c',
  'decode.c',
  'diagnosis.c',
  'opaque.c',
  'references.c',
  'tag_states.c',
  'text_states.c',
  'tokenizer.c',
  'window.c',
)
