core_sources += files('escape.c', 'tag_edit.c')
