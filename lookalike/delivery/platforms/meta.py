"""Meta custom audiences."""

from lookalike.delivery.platforms.base import Platform

PLATFORM = Platform(
    "meta",
    "Meta",
    columns={"email": "email", "phone": "phone", "madid": "mobile_ad_id"},
    phones="without-plus",
    optional=("madid",),
)
