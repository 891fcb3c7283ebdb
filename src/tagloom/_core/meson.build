# Each module links the parts of the core that it calls, and loads only when it is needed.
modules = [
  'attributes',
  'dom',
  'filters',
  'grammar',
  'links',
  'select',
  'rewrite',
  'source',
  'reports',
  'events',
  'handler',
  'html_parser',
]

declarations = []
foreach name : modules
  python.extension_module(
    name,
    name + '.pyx',
    dependencies: core,
    cython_args: ['-I', meson.project_source_root() / 'src'],
    install: true,
    subdir: 'tagloom/_core',
  )
  declarations += name + '.pyi'
endforeach

python.install_sources('__init__.py', declarations, subdir: 'tagloom/_core')
