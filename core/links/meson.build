core_sources += files('content.c', 'finder.c', 'query.c', 'queue.c', 'walk.c')
