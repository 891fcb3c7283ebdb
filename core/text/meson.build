core_sources += files('look.c', 'writer.c')
