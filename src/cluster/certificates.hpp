#pragma once

#include <string>

#include "base/result.hpp"

namespace millrace::cluster {

/// The files with which the nodes of one cluster prove themselves to each other. All nodes have the same.
struct CertificateFiles {
  explicit CertificateFiles(const std::string& folder)
      : authority(folder + "/ca.pem"), certificate(folder + "/node.pem"), key(folder + "/node.key") {}

  std::string authority;
  std::string certificate;
  std::string key;
};

/// Makes an authority, signs one certificate with it, and forgets its key. It overwrites nothing.
Result<> make_certificates(const std::string& folder);

/// Fails unless the files can be read, belong together and are valid now.
Result<> check_certificates(const CertificateFiles& files);

}  // namespace millrace::cluster
