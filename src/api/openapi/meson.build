openapi_sources = [
  files('openapi_route.cpp'),
  configure_file(
    input: 'description_text.cpp.in',
    output: 'description_text.cpp',
    configuration: {'TEXT': import('fs').read('description.yaml')},
  ),
]
