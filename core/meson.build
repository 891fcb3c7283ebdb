core_include = include_directories('.')
core_sources = []

tables = custom_target(
  'tables',
  input: [
    'generate_tables.py',
    '../src/tagloom/_vocabulary.py',
    '../src/tagloom/_error_codes.py',
  ],
  output: ['tables.h', 'tables.c'],
  command: [python, '@INPUT@', '@OUTPUT@'],
)

subdir('base')
subdir('scan')
subdir('tokenizer')
subdir('sniff')
subdir('utf8')
subdir('whatwg')
subdir('markup')
subdir('dom')
subdir('slippers')
subdir('select')
subdir('stream')
subdir('rewrite')
subdir('links')

core_library = static_library(
  'tagloom_core',
  core_sources,
  tables,
  include_directories: core_include,
  gnu_symbol_visibility: 'hidden',
  pic: true,
  # Merging neighbouring fields into wide loads makes them wait for the narrow writes before them.
  c_args: meson.get_compiler('c').get_supported_arguments('-fno-tree-slp-vectorize'),
  override_options: ['warning_level=2'],
)

core = declare_dependency(
  link_with: core_library,
  include_directories: core_include,
  sources: tables[0],
)
