core_sources += files('build.c', 'dom.c', 'markup.c', 'merge.c', 'mirror.c', 'outline.c', 'serialize.c', 'splice.c', 'text.c')
