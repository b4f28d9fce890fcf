test('unit/ingest', executable('ingest_test', 'recent_ids_test.cpp', 'shard_log_test.cpp', dependencies: [numbered_documents, ingest]))
