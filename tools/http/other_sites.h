#pragma once

#include "tools/http/message.h"

namespace rota {

// Throws HttpError if a page of another site may have made a browser send the request. Such a page can also be served
// under a name that later resolves to loopback. It then has no token, so without tokens only loopback's own names do.
void refuse_other_sites(const HttpRequest& request, bool requires_tokens);

}  // namespace rota
