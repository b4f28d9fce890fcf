s3 = declare_dependency(
  link_with: static_library(
    's3',
    'bucket.cpp',
    'listing.cpp',
    's3_storage.cpp',
    'upload.cpp',
    'xml.cpp',
    dependencies: [aws, dependency('absl_strings', static: true), dependency('pugixml')],
  ),
  dependencies: aws,
)
