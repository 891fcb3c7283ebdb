core_sources += files('sniff.c')
