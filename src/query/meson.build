query_dependencies = [splitindex, dependency('absl_strings'), dependency('absl_time'), dependency('re2')]

query = declare_dependency(
  include_directories: '..',
  dependencies: query_dependencies,
  link_with: static_library(
    'query',
    'elastic/aggregation_dsl.cpp',
    'elastic/field_options.cpp',
    'elastic/query_dsl.cpp',
    'elastic/regexp.cpp',
    'elastic/search_request.cpp',
    'glob.cpp',
    'json.cpp',
    'options.cpp',
    'time/calendar.cpp',
    'time/date_format.cpp',
    'time/date_math.cpp',
    'unmapped.cpp',
    'yaml.cpp',
    include_directories: '..',
    dependencies: [query_dependencies, dependency('RapidJSON'), dependency('yaml-cpp')],
  ),
)
