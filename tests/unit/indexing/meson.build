test(
  'unit/indexing',
  executable('indexing_test', 'merge_policy_test.cpp', 'tags_test.cpp', dependencies: [numbered_documents, indexing]),
)
