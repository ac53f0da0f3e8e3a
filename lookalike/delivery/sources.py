from lookalike.delivery.recipients import ListKind

Kind = ListKind
