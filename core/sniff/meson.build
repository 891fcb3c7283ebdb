core_sources += files('excerpt.c', 'sniff.c')
