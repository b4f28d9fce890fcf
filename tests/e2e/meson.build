executable('s3_contract', 's3_contract.cpp', dependencies: [test_main, s3], override_options: 'optimization=0')
