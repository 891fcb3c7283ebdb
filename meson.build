project(
  'tagloom',
  'c', 'cython',
  meson_version: '>=1.3',
  default_options: ['c_std=c11', 'buildtype=release'],
)

python = import('python').find_installation(pure: false)

subdir('core')
subdir('src/tagloom/_core')

install_subdir(
  'src/tagloom',
  install_dir: python.get_install_dir(),
  exclude_directories: ['_core'],
)
