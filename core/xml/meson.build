core_sources += files('xml.c')
