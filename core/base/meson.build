core_sources += files('buffer.c', 'context.c', 'encoding.c', 'memory.c', 'names.c', 'set.c')
