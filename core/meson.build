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

folders = run_command(python, '-c', find_files, '*/meson.build', check: true).stdout().split()
foreach file : folders
  subdir(file.split('/')[0])
endforeach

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
  dependencies: meson.get_compiler('c').find_library('m', required: false),
  include_directories: core_include,
  sources: tables[0],
)
