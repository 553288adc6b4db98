"""Where the server is: as given, or else in RLGLUE_HOST and RLGLUE_PORT, or else at RL-Glue's defaults."""

import os

from gluerl.errors import ParameterError
from gluerl.parameters import whole

HOST, PORT, LAST_PORT = "127.0.0.1", 4096, 65535


def address(host: str | None, port: int | None, lowest_port: int = 1) -> tuple[str, int]:
    host = host or os.environ.get("RLGLUE_HOST", "").strip() or HOST
    try:
        str.encode(host, "idna")
    except (TypeError, UnicodeError):
        raise ParameterError(f"The host must be a name or an address, such as {HOST}; got {host!r}.") from None
    if port is not None:
        return host, whole("The port", port, lowest_port, LAST_PORT)
    text = os.environ.get("RLGLUE_PORT", "").strip() or str(PORT)
    return host, whole("RLGLUE_PORT", int(text) if text.isdecimal() and len(text) < 20 else text, 1, LAST_PORT)
