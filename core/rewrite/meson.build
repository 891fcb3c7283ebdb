core_sources += files('journal.c', 'raw_text.c')
