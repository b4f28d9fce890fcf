test('unit/config', executable('config_test', 'config_test.cpp', 'memory_plan_test.cpp', dependencies: [test_main, config]))
