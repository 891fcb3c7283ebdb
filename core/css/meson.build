core_sources += files('declarations.c', 'tokens.c', 'urls.c')
