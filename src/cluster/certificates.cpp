#include "cluster/certificates.hpp"

#include <fcntl.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <cstring>
#include <filesystem>
#include <memory>

namespace millrace::cluster {
namespace {

template <class T, auto release>
using Owned = std::unique_ptr<T, decltype([](T* object) { release(object); })>;
using Key = Owned<EVP_PKEY, EVP_PKEY_free>;
using Certificate = Owned<X509, X509_free>;

constexpr long day_seconds = 86'400;
constexpr long lifetime_days = 3'650;

std::string last_reason() {
  const unsigned long code = ERR_get_error();
  const char* reason = ERR_SYSTEM_ERROR(code) ? std::strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
  ERR_clear_error();
  return reason == nullptr ? "no reason is given" : reason;
}

/// With no issuer, it is an authority that signs itself.
Result<Certificate> sign(const char* name, EVP_PKEY* key, const X509* issuer, EVP_PKEY* issuer_key) {
  Certificate made(X509_new());
  const Owned<X509_EXTENSION, X509_EXTENSION_free> constraint(X509V3_EXT_conf_nid(
      nullptr, nullptr, NID_basic_constraints, issuer == nullptr ? "critical,CA:TRUE" : "CA:FALSE"));
  X509* const certificate = made.get();
  const bool is_signed =
      X509_set_version(certificate, X509_VERSION_3) == 1 &&
      ASN1_INTEGER_set(X509_get_serialNumber(certificate), issuer == nullptr ? 1 : 2) == 1 &&
      X509_gmtime_adj(X509_getm_notBefore(certificate), -day_seconds) != nullptr &&
      X509_gmtime_adj(X509_getm_notAfter(certificate), lifetime_days * day_seconds) != nullptr &&
      X509_NAME_add_entry_by_txt(X509_get_subject_name(certificate), "CN", MBSTRING_ASC,
                                 reinterpret_cast<const unsigned char*>(name), -1, -1, 0) == 1 &&
      X509_set_issuer_name(certificate, X509_get_subject_name(issuer == nullptr ? certificate : issuer)) == 1 &&
      X509_set_pubkey(certificate, key) == 1 && X509_add_ext(certificate, constraint.get(), -1) == 1 &&
      X509_sign(certificate, issuer_key, EVP_sha256()) > 0;
  if (!is_signed) {
    return fail(ErrorKind::internal, "cannot make a certificate: {}", last_reason());
  }
  return made;
}

template <class Write>
Result<> write_new_file(const std::string& path, mode_t mode, Write write) {
  const int descriptor = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (descriptor < 0) {
    return fail(ErrorKind::io, "cannot create {}: {}", path, std::strerror(errno));
  }
  const Owned<BIO, BIO_free> file(BIO_new_fd(descriptor, BIO_CLOSE));
  return write(file.get()) == 1 ? Result<>() : fail(ErrorKind::io, "cannot write {}: {}", path, last_reason());
}

}  // namespace

Result<> make_certificates(const std::string& folder) {
  const CertificateFiles files(folder);
  std::error_code error;
  if (std::filesystem::create_directories(folder, error); error) {
    return fail(ErrorKind::io, "cannot create {}: {}", folder, error.message());
  }
  for (const std::string& path : {files.authority, files.certificate, files.key}) {
    if (std::filesystem::exists(path, error)) {
      return fail(ErrorKind::conflict, "{} exists already; a cluster's nodes all need the same files", path);
    }
  }
  const Key authority_key(EVP_EC_gen("P-256"));
  const Key key(EVP_EC_gen("P-256"));
  const Certificate authority = TRY(sign("Millrace cluster", authority_key.get(), nullptr, authority_key.get()));
  const Certificate certificate = TRY(sign("Millrace node", key.get(), authority.get(), authority_key.get()));
  TRY(write_new_file(files.authority, 0644, [&](BIO* file) { return PEM_write_bio_X509(file, authority.get()); }));
  TRY(write_new_file(files.certificate, 0644, [&](BIO* file) { return PEM_write_bio_X509(file, certificate.get()); }));
  return write_new_file(files.key, 0600, [&](BIO* file) {
    return PEM_write_bio_PrivateKey(file, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
  });
}

Result<> check_certificates(const CertificateFiles& files) {
  const Owned<SSL_CTX, SSL_CTX_free> context(SSL_CTX_new(TLS_method()));
  const auto expect = [](long outcome, const std::string& path) -> Result<> {
    return outcome == 1 ? Result<>() : fail(ErrorKind::invalid_argument, "cannot use {}: {}", path, last_reason());
  };
  TRY(expect(SSL_CTX_load_verify_file(context.get(), files.authority.c_str()), files.authority));
  TRY(expect(SSL_CTX_use_certificate_chain_file(context.get(), files.certificate.c_str()), files.certificate));
  TRY(expect(SSL_CTX_use_PrivateKey_file(context.get(), files.key.c_str(), SSL_FILETYPE_PEM), files.key));
  return expect(SSL_CTX_build_cert_chain(context.get(), SSL_BUILD_CHAIN_FLAG_UNTRUSTED), files.certificate);
}

}  // namespace millrace::cluster
