core_sources += files('build.c', 'dom.c', 'markup.c', 'outline.c', 'serialize.c', 'splice.c', 'text.c')
