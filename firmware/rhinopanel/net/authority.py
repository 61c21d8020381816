"""The certificate authority that TLS connections are checked against."""

import tls


def trusting(pem: str) -> "tls.SSLContext | Exception":
    """A context that verifies, or why there can be none. One serves every connection.

    Wrap with `do_handshake_on_connect=False`: otherwise the handshake has no time limit.
    """
    try:
        context = tls.SSLContext(tls.PROTOCOL_TLS_CLIENT)
        context.verify_mode = tls.CERT_REQUIRED  # type: ignore[attr-defined]
        context.load_verify_locations(pem)
    except (OSError, ValueError) as error:
        return ValueError(str(error))  # without its traceback
    return context
