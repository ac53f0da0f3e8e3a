from . import sign_in as sign_in
from .sign_in import checked_for as checked_for, is_loopback as is_loopback, sign_in_of as sign_in_of
from .token import token_of as token_of
