"""Who may open the dashboard. Without a sign-in file in the workspace, only someone on this machine can."""

import ipaddress
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, ValidationError

from lookalike.common import InputError

FILE = "sign-in.toml"


class Provider(BaseModel):
    """Streamlit reads these from the same file."""

    redirect_uri: str = Field(pattern=r"^https?://[^/]+/")
    cookie_secret: str = Field(min_length=32)
    client_id: str = Field(min_length=1)
    client_secret: str = Field(min_length=1)
    server_metadata_url: str = Field(pattern=r"^https?://")


class SignIn(BaseModel):
    allowed: list[str] = Field(min_length=1)
    auth: Provider

    @property
    def public_host(self) -> str:
        return urlsplit(self.auth.redirect_uri).hostname or ""

    def admits(self, user: Mapping[str, Any]) -> bool:
        """Anyone can claim an address that the provider has not verified."""
        known = str(user.get("email", "")).lower() in {email.strip().lower() for email in self.allowed} - {""}
        return known and user.get("is_logged_in") is True and user.get("email_verified") in (True, "true")


def sign_in_of(root: Path) -> SignIn | None:
    if not (root / FILE).exists():
        return None
    try:
        return SignIn.model_validate(tomllib.loads((root / FILE).read_text("utf-8")))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{FILE} is not valid TOML: {error}.") from None
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"Bad {'.'.join(map(str, first['loc']))} in {FILE}: {first['msg']}.") from None


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def checked_for(host: str, root: Path) -> SignIn | None:
    sign_in = sign_in_of(root)
    if sign_in is None and not is_loopback(host):
        raise InputError(
            f"The dashboard shows customers' data, so it listens on {host} only with sign-in. "
            f"Set that up in the workspace's {FILE}, as docs/dashboard.md describes."
        )
    return sign_in
