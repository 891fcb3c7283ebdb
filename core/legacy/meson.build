core_sources += files('decoder.c')
