subdir('runtime')
subdir('metastore')
subdir('indexing')
subdir('search')
