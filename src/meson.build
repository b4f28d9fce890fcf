subdir('storage')
subdir('metastore')
subdir('ingest')
