actor_fixture = declare_dependency(
  link_with: static_library(
    'actor_fixture',
    '../support/actor_fixture.cpp',
    include_directories: '..',
    dependencies: runtime,
  ),
  dependencies: [test_main, runtime],
)

test('actors/runtime', executable('runtime_test', 'runtime_test.cpp', dependencies: actor_fixture))
test('actors/search', executable('search_test', 'search_test.cpp', dependencies: [actor_fixture, search_actors]))
