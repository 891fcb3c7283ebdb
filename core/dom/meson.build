core_sources += files('build.c', 'dom.c', 'edits.c', 'markup.c', 'merge.c', 'mirror.c', 'noscript.c', 'outline.c', 'serialize.c', 'splice.c', 'text.c')
