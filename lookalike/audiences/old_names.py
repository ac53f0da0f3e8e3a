from lookalike.audiences import membership, stored

Audience = stored.StoredAudience
places_of = membership.member_ranks


class audiences:
    get = staticmethod(stored.get_audience)
    every = staticmethod(stored.list_audiences)
    delete = staticmethod(stored.delete_audience)
    rename = staticmethod(stored.rename_audience)
