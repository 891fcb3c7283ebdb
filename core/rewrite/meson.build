core_sources += files('events.c', 'journal.c', 'raw_text.c', 'resting.c')
