core_sources += files('stream.c')
