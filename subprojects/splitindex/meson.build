project('splitindex', 'cpp', default_options: ['warning_level=3'])

splitindex = declare_dependency(include_directories: '.', dependencies: subproject('base').get_variable('base'))
