core_sources += files('scan.c', 'scalar.c', 'sse2.c', 'avx2.c', 'neon.c')
