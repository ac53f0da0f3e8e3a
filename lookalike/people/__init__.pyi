from . import consent as consent
from .blocklist import (
    DETAILS as DETAILS,
    FORGOTTEN as FORGOTTEN,
    IDENTIFIERS as IDENTIFIERS,
    SOLE_PHONE as SOLE_PHONE,
    Blocklist as Blocklist,
    shortened as shortened,
)
from .consent import ANSWER as ANSWER, REFUSAL as REFUSAL
from .contacts import (
    EMAIL as EMAIL,
    EMAIL_WITHIN as EMAIL_WITHIN,
    HASH as HASH,
    HASH_PATTERN as HASH_PATTERN,
    INTERNATIONAL as INTERNATIONAL,
    hashed as hashed,
    normal_emails as normal_emails,
    normal_phones as normal_phones,
    region_of as region_of,
)
from .forms import usual_form as usual_form
from .holders import Holders as Holders
from .ids import numbers_of as numbers_of, with_zeros_restored as with_zeros_restored, without_zeros as without_zeros
from .keys import (
    CONTACT_KINDS as CONTACT_KINDS,
    KINDS as KINDS,
    contact_keys as contact_keys,
    equivalent_keys as equivalent_keys,
    owners as owners,
    secret_of as secret_of,
)
