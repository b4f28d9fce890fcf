#pragma once

#include <memory>

#include "api/router.hpp"
#include "api/services.hpp"

namespace millrace::api {

/// The handler for `http::Server`, with the routes below. Those that need more than `Services` can be added to it.
std::shared_ptr<Router> make_router(Services services);

void add_openapi_route(Router& router);
void add_cluster_route(Router& router, const std::string& node_id);
void add_delete_routes(Router& router);
void add_node_routes(Router& router);
void add_template_routes(Router& router);

namespace elastic {

void add_alias_routes(Router& router);
void add_bulk_routes(Router& router);
void add_document_routes(Router& router);
void add_field_caps_route(Router& router);
void add_index_routes(Router& router);
void add_refresh_routes(Router& router);
void add_search_routes(Router& router);
void add_status_routes(Router& router);

}  // namespace elastic

namespace quickwit {

void add_ingest_routes(Router& router);
void add_search_routes(Router& router);

}  // namespace quickwit
}  // namespace millrace::api
