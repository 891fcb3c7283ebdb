core_sources += files('normal_url.c', 'places.c', 'plain_url.c', 'values.c')
