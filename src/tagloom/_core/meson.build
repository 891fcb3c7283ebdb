# Each module links the parts of the core that it calls, and loads only when it is needed.
foreach file : run_command(python, '-c', find_files, '*.pyx', check: true).stdout().split()
  python.extension_module(
    file.split('.')[0],
    file,
    dependencies: core,
    cython_args: ['-I', meson.project_source_root() / 'src', '-Xfreethreading_compatible=True'],
    install: true,
    subdir: 'tagloom/_core',
  )
endforeach

python.install_sources(
  run_command(python, '-c', find_files, '*.py', check: true).stdout().split(),
  run_command(python, '-c', find_files, '*.pyi', check: true).stdout().split(),
  subdir: 'tagloom/_core',
)
