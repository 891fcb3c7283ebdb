core_sources += files('memo.c', 'subject.c', 'tree.c')
