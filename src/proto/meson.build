protobuf = dependency('protobuf', static: true)
protoc = find_program('protoc')

cluster_messages = custom_target(
  input: 'cluster.proto',
  output: ['@BASENAME@.pb.cc', '@BASENAME@.pb.h'],
  command: [protoc, '--proto_path=@CURRENT_SOURCE_DIR@', '--cpp_out=@OUTDIR@', '@INPUT@'],
)

cluster_proto = declare_dependency(
  sources: cluster_messages[1],
  include_directories: '..',
  link_with: static_library('cluster_proto', cluster_messages, dependencies: protobuf),
  dependencies: protobuf,
)
