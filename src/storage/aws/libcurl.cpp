#include "storage/aws/libcurl.hpp"

#include <dlfcn.h>

#include <stdexcept>

namespace millrace::storage::aws {
namespace {

void* or_throw(void* address) {
  if (address == nullptr) {
    throw std::runtime_error(::dlerror());
  }
  return address;
}

}  // namespace

Libcurl::Symbol Libcurl::find(const char* name) {
  static void* const library = or_throw(::dlopen("libcurl.so.4", RTLD_LAZY));
  return {or_throw(::dlsym(library, name))};
}

const Libcurl& curl() {
  static const Libcurl functions;
  return functions;
}

}  // namespace millrace::storage::aws
