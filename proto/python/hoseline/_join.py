"""Join codes. No error or repr here shows the secret."""

import base64
import re
from dataclasses import dataclass, field
from typing import Self

_FORM = re.compile(
    r"hoseline://(?:\[(?P<ipv6>[^\]\s/]+)\]|(?P<host>[^\[\]:/\s]+)):(?P<port>[0-9]{1,5})"
    r"/(?P<pin>[A-Za-z0-9_-]{43})/(?P<secret>[^/\s]{22,})"
)


@dataclass(frozen=True)
class JoinCode:
    host: str
    port: int
    pin: bytes
    secret: str = field(repr=False)

    @classmethod
    def parse(cls, text: str) -> Self:
        match = _FORM.fullmatch(text.strip())
        if not match or not 0 < int(match["port"]) < 65536:
            raise ValueError("a join code looks like hoseline://HOST:PORT/PIN/SECRET")
        host = match["ipv6"] or match["host"]
        try:
            host.encode("idna")
        except UnicodeError:
            raise ValueError(f"the join code's host, {host}, is not a valid name") from None
        return cls(host, int(match["port"]), base64.urlsafe_b64decode(match["pin"] + "="), match["secret"])
