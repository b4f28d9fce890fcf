#pragma once

#include <memory>
#include <string>

#include "base/result.hpp"
#include "sources/sqs/queue.hpp"
#include "storage/aws/session.hpp"

namespace millrace::sources {

/// Does no I/O. Calls go to the node's SQS endpoint, or to AWS's in the queue's region, and never to the host in the
/// queue's URL: whoever can add a source must not be sent the node's signed requests.
Result<std::unique_ptr<Queue>> open_sqs_queue(storage::aws::Session& session, std::string queue_url);

}  // namespace millrace::sources
