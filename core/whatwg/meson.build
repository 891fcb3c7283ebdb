core_sources += []
