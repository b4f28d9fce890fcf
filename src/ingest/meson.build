ingest = declare_dependency(dependencies: metastore)
