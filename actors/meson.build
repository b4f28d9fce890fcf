subdir('runtime')
subdir('metastore')
subdir('indexing')
