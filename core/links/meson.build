core_sources += files('finder.c', 'plain_url.c', 'query.c')
