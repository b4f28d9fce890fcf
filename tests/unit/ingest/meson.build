test('unit/ingest', executable('ingest_test', 'shard_log_test.cpp', dependencies: [numbered_documents, ingest]))
