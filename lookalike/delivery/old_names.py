from lookalike.delivery.files.log import list_exports
from lookalike.delivery.recipients import ListKind, ListName

Kind = ListKind
Listed = ListName
history = list_exports
