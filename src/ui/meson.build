page_files = files(
  'page/base.css',
  'page/client.js',
  'page/clauses.js',
  'page/dom.js',
  'page/entry.js',
  'page/fields.js',
  'page/format.js',
  'page/histogram.js',
  'page/hit_list.js',
  'page/icon.svg',
  'page/index.html',
  'page/indexes.js',
  'page/live.js',
  'page/main.js',
  'page/node.css',
  'page/node_view.js',
  'page/patterns.js',
  'page/rows.css',
  'page/rows.js',
  'page/search.css',
  'page/search.js',
  'page/search_view.js',
  'page/sign_in.js',
  'page/state.js',
  'page/surroundings.js',
  'page/time_range.js',
)

embedded_files = custom_target(
  input: [page_files, '/usr/share/javascript/chart.js/chart.min.js'],
  output: 'embedded_files.cpp',
  command: [find_program('embed.py'), '@OUTPUT@', '@INPUT@'],
)

ui = declare_dependency(
  link_with: static_library('ui', 'page_routes.cpp', embedded_files, dependencies: api),
  dependencies: api,
)
