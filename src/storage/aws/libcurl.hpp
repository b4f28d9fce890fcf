#pragma once

// libcurl brings some thirty other libraries, whose loading would be a quarter of a node's start. A node on a folder
// never calls it, so it is loaded at its first use.

#include <curl/curl.h>

namespace millrace::storage::aws {

class Libcurl {
  /// Turns into a pointer to whichever function it is given to.
  struct Symbol {
    template <class Function>
    operator Function*() const {  // NOLINT(*-explicit-*)
      return reinterpret_cast<Function*>(address);
    }

    void* address;
  };

  /// Throws if the library or the function is missing.
  static Symbol find(const char* name);

 public:
  decltype(&curl_easy_cleanup) easy_cleanup = find("curl_easy_cleanup");
  decltype(&curl_easy_getinfo) easy_getinfo = find("curl_easy_getinfo");
  decltype(&curl_easy_init) easy_init = find("curl_easy_init");
  decltype(&curl_easy_nextheader) easy_nextheader = find("curl_easy_nextheader");
  decltype(&curl_easy_setopt) easy_setopt = find("curl_easy_setopt");
  decltype(&curl_easy_strerror) easy_strerror = find("curl_easy_strerror");
  decltype(&curl_easy_unescape) easy_unescape = find("curl_easy_unescape");
  decltype(&curl_free) free = find("curl_free");
  decltype(&curl_global_init) global_init = find("curl_global_init");
  decltype(&curl_multi_add_handle) multi_add_handle = find("curl_multi_add_handle");
  decltype(&curl_multi_cleanup) multi_cleanup = find("curl_multi_cleanup");
  decltype(&curl_multi_info_read) multi_info_read = find("curl_multi_info_read");
  decltype(&curl_multi_init) multi_init = find("curl_multi_init");
  decltype(&curl_multi_perform) multi_perform = find("curl_multi_perform");
  decltype(&curl_multi_poll) multi_poll = find("curl_multi_poll");
  decltype(&curl_multi_remove_handle) multi_remove_handle = find("curl_multi_remove_handle");
  decltype(&curl_multi_setopt) multi_setopt = find("curl_multi_setopt");
  decltype(&curl_multi_strerror) multi_strerror = find("curl_multi_strerror");
  decltype(&curl_multi_wakeup) multi_wakeup = find("curl_multi_wakeup");
  decltype(&curl_slist_append) slist_append = find("curl_slist_append");
  decltype(&curl_slist_free_all) slist_free_all = find("curl_slist_free_all");
  decltype(&curl_url) url = find("curl_url");
  decltype(&curl_url_cleanup) url_cleanup = find("curl_url_cleanup");
  decltype(&curl_url_get) url_get = find("curl_url_get");
  decltype(&curl_url_set) url_set = find("curl_url_set");
};

/// Thread-safe.
const Libcurl& curl();

}  // namespace millrace::storage::aws
