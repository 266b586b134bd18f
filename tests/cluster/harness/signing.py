"""Keys for an object store, and AWS Signature Version 4."""

import hashlib
import hmac
from dataclasses import dataclass
from datetime import datetime, timezone
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

REGION = "us-east-1"


@dataclass(frozen=True)
class Credentials:
    key_id: str
    secret: str
    session_token: str = ""

    def variables(self) -> dict[str, str]:
        session = {"AWS_SESSION_TOKEN": self.session_token} if self.session_token else {}
        return {"AWS_ACCESS_KEY_ID": self.key_id, "AWS_SECRET_ACCESS_KEY": self.secret, **session}

    def sign(self, method: str, url: str, body: bytes, service: str = "s3") -> dict[str, str]:
        """Returns the headers to send."""
        parts, now = urlsplit(url), datetime.now(timezone.utc).strftime("%Y%m%dT%H%M%SZ")
        headers = {"host": parts.netloc, "x-amz-content-sha256": _digest(body), "x-amz-date": now}
        if self.session_token:
            headers["x-amz-security-token"] = self.session_token
        query = urlencode(sorted(parse_qsl(parts.query, keep_blank_values=True)), quote_via=quote)
        names, lines = ";".join(headers), "".join(f"{name}:{value}\n" for name, value in headers.items())
        request = "\n".join([method, parts.path, query, lines, names, _digest(body)])
        scope = f"{now[:8]}/{REGION}/{service}/aws4_request"
        signature = f"AWS4{self.secret}".encode()
        for text in (*scope.split("/"), "\n".join(["AWS4-HMAC-SHA256", now, scope, _digest(request.encode())])):
            signature = hmac.digest(signature, text.encode(), "sha256")
        proof = f"Credential={self.key_id}/{scope}, SignedHeaders={names}, Signature={signature.hex()}"
        return headers | {"authorization": f"AWS4-HMAC-SHA256 {proof}"}


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
