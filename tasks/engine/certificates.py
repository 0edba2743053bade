"""The certificate authorities that downloads trust."""

import os
import ssl

VARIABLES = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE", "SSL_CERT_DIR")


def chosen_authorities() -> str | None:
    """A file or a folder, if the user has named one."""
    return next(filter(None, map(os.environ.get, VARIABLES)), None)


def authorities() -> str | bool:
    """For requests, which by itself knows only two of the variables, and not the system's file."""
    return chosen_authorities() or ssl.get_default_verify_paths().cafile or True
