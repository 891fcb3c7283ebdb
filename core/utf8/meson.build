core_sources += files('utf8.c')
