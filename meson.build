project(
  'tagloom',
  'c', 'cython',
  meson_version: '>=1.3',
  default_options: ['c_std=c11', 'buildtype=release'],
)

python = import('python').find_installation(pure: false)

# Folders and modules are found, not listed. After adding one, configure the build again.
find_files = '''
import glob, os, sys
root = os.path.join(os.environ['MESON_SOURCE_ROOT'], os.environ['MESON_SUBDIR'])
print(*sorted(glob.glob(sys.argv[1], root_dir=root)))
'''

subdir('core')
subdir('src/tagloom/_core')

install_subdir(
  'src/tagloom',
  install_dir: python.get_install_dir(),
  exclude_directories: ['_core'],
)
