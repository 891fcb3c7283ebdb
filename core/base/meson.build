core_sources += files('buffer.c', 'context.c', 'encoding.c', 'memory.c', 'milestones.c', 'names.c', 'set.c')
