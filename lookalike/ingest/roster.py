"""The people of a workspace while an import changes them. `Roster.resolve` is the one door they come in by."""

from functools import cached_property

import polars as pl

from lookalike.ingest.merging import merged_records, proven_same
from lookalike.ingest.numbered import appended, assigned
from lookalike.people import (
    HASH,
    KINDS,
    Blocklist,
    Holders,
    consent,
    contact_keys,
    equivalent_keys,
    hashed,
    normal_phones,
    numbers_of,
    owners,
    with_zeros_restored,
)
from lookalike.store import Dataset, sha256, tables

IDENTITY = ["user_id", "email", "phone"]
CONTACTS = ("email", "phone", "mobile_ad_id")


class Roster:
    def __init__(self, dataset: Dataset | None, refusals: pl.DataFrame, secret: str, country: str | None) -> None:
        self.dataset, self.refusals, self.secret, self.country = dataset, refusals, secret, country
        self.people = dataset.people().collect() if dataset else tables.PEOPLE.to_frame()
        self.keys = dataset.contact_keys().collect() if dataset else tables.CONTACT_KEYS.to_frame()
        self.blocklist = Blocklist.of(dataset, secret)

    @cached_property
    def profiles(self) -> pl.DataFrame:
        return self.dataset.profiles().collect() if self.dataset else tables.PROFILES.to_frame()

    def clear(self) -> None:
        """Only who is who stays, and who refused."""
        self.people = self.people.with_columns(
            *(pl.lit(None, pl.String).alias(name) for name in CONTACTS), listed=False
        )
        self.profiles = self.people.select("person")

    def with_phones(self, rows: pl.DataFrame, country: str | None) -> pl.DataFrame:
        """Read each phone with the row's country, the one known for its id, the file's, or the workspace's."""
        countries = rows["country"]
        if "country" in self.profiles.columns and rows["phone"].count() and countries.has_nulls():
            known = self.profiles["country"].gather(numbers_of(rows["user_id"], self.people["user_id"]))
            countries = countries.fill_null(known)
        return rows.with_columns(normal_phones(rows["phone"], countries, country or self.country))

    def screened(self, rows: pl.DataFrame) -> pl.DataFrame:
        """The rows with `forgotten`, which marks those that must not be resolved."""
        rows = self.blocklist.screen(rows, self.people["user_id"])
        # An id that came before, without the email that an erasure named, is now known to be that person's.
        ids = rows.filter("forgotten")["user_id"].drop_nulls().unique()
        if len(ids):
            self._suppress(self.current(numbers_of(ids, self.people["user_id"]).drop_nulls()))
        return rows

    def _suppress(self, persons: pl.Series) -> None:
        self.people = self.people.with_columns(pl.col("suppressed") | pl.col("person").is_in(persons.implode()))

    def resolve(self, rows: pl.DataFrame) -> pl.Series:
        """The person of each row of user_id, email and phone, of which one at least is given. Strangers are added.

        A row belongs to its id, or else to its email, or else to its phone.
        """
        first_new, keys_before = len(self.people), self.keys
        claims = rows.select(IDENTITY).with_columns(
            user_id=with_zeros_restored(rows["user_id"], self.people["user_id"]),
            email_key=contact_keys(rows["email"], self.secret),
            phone_key=contact_keys(rows["phone"], self.secret),
        )
        claims = claims.with_columns(person=self._numbers_adding(claims["user_id"]))
        self._remember(claims)
        for kind in KINDS:
            claims = self._resolve_by(kind, claims)
        is_new = pl.col("person") >= first_new
        self._suppress(claims.filter(is_new).filter(self.blocklist.lists_shortened(claims.filter(is_new)))["person"])
        for kind in KINDS:
            known = keys_before.select("person", pl.col("key").alias(f"{kind}_key"))
            gained = claims.drop_nulls(kind).join(known, known.columns, "anti").select("person", kind).unique()
            self._suppress(gained.filter(self.blocklist.lists(kind, gained[kind], only_forgotten=False))["person"])
            self._inherit_refusals(gained, keys_before)
        self.merge()
        return self.current(claims["person"])

    def current(self, persons: pl.Series) -> pl.Series:
        return self.people["merged_into"].fill_null(self.people["person"]).gather(persons).alias("person")

    def renumbered(self, rows: pl.DataFrame) -> pl.DataFrame:
        return rows.with_columns(self.current(rows["person"]))

    def merge(self) -> None:
        while not (pairs := proven_same(self.people, self.keys)).is_empty():
            self.people, self.profiles = merged_records(self.people, self.profiles, pairs)
            self._set_keys(self.renumbered(self.keys))
            self.refusals = consent.latest(self.renumbered(self.refusals))

    def _numbers_adding(self, ids: pl.Series) -> pl.Series:
        numbers, first_new = numbers_of(ids, self.people["user_id"]), len(self.people)
        new = ids.filter(numbers.is_null()).drop_nulls().unique().sort()
        if len(new):
            self._add(new, anonymous=False)
            numbers = numbers.fill_null(numbers_of(ids, new) + first_new)
        return self.current(numbers)

    def _add(self, ids: pl.Series, anonymous: bool) -> None:
        flags = {"in_base": False, "listed": False, "anonymous": anonymous}
        rows = ids.to_frame("user_id").with_columns(
            suppressed=self.blocklist.lists("user_id", ids, only_forgotten=False), **flags
        )
        self.people = appended(self.people, rows)
        self.profiles = appended(self.profiles, ids.to_frame("user_id")).drop("user_id")

    def _resolve_by(self, kind: str, claims: pl.DataFrame) -> pl.DataFrame:
        key = f"{kind}_key"
        open_claims = claims.filter(pl.col("person").is_null(), pl.col(key).is_not_null())
        if open_claims.is_empty():
            return claims
        known = owners(self.keys, kind).group_by("key").agg(owner=pl.col("person").min())
        strangers = open_claims.join(known, left_on=key, right_on="key", how="anti").sort(kind)
        strangers = strangers.unique(key, keep="first", maintain_order=True).select(kind, key=key)
        numbers = pl.int_range(len(self.people), len(self.people) + len(strangers), dtype=pl.Int32, eager=True)
        # The same in whichever order files come, and yet no hash that another system would recognise.
        self._add("anon-" + sha256("lookalike:" + hashed(strangers[kind])).str.head(20), anonymous=True)
        known = pl.concat([known, strangers.select("key", owner=numbers)])
        claims = claims.join(known, left_on=key, right_on="key", how="left", maintain_order="left")
        claims = claims.with_columns(person=pl.coalesce("person", "owner")).drop("owner")
        self._remember(claims)
        return claims

    def _remember(self, claims: pl.DataFrame) -> None:
        seen = [
            claims.select("person", kind=pl.lit(kind), key=f"{kind}_key", current=False).drop_nulls() for kind in KINDS
        ]
        if any(map(len, seen)):
            self._set_keys(pl.concat([self.keys, *(keys.cast(tables.CONTACT_KEYS) for keys in seen)]))

    def _set_keys(self, keys: pl.DataFrame) -> None:
        self.keys = keys.group_by("person", "kind", "key").agg(pl.col("current").any())

    def _inherit_refusals(self, gained: pl.DataFrame, keys: pl.DataFrame) -> None:
        """Whoever comes with an email that refused has refused. Families share phones, so one counts only alone."""
        kind = gained.columns[1]
        barred = self.people.filter(pl.col("suppressed") | ~pl.col("consent"))
        if kind == "phone":
            barred = barred.filter("anonymous").join(keys.filter(kind="email"), "person", "anti")
        if barred.is_empty() or gained.is_empty():
            return
        found = Holders(barred.lazy(), keys.join(barred, "person", "semi").lazy(), self.secret).of(kind, gained[kind])
        heirs = found.select(earlier="person", person=gained["person"].gather(found["index"]))
        heirs = heirs.filter(pl.col("earlier") != pl.col("person"))
        self._suppress(heirs.filter(self.people["suppressed"].gather(heirs["earlier"]))["person"])
        heirs = heirs.filter(~self.people["consent"].gather(heirs["earlier"]).fill_null(True))
        inherited = heirs.join(self.refusals, left_on="earlier", right_on="person").drop("earlier")
        self.refusals = consent.latest(self.refusals, consent.noes_among(inherited))

    def sharing_contacts(self, rows: pl.DataFrame) -> pl.DataFrame:
        """The rows again, for each person who has their email, or else their phone, in any form.

        Beside an id, only a refusal's email counts: a mailing tool has ids of its own for the shop's customers.
        """
        has_no_id, found = pl.col("user_id").is_null(), [rows.clear()]
        by_email = rows.drop_nulls("email").filter(has_no_id | (pl.col("answer") == consent.REFUSAL))
        for kind, named in (("email", by_email), ("phone", rows.filter(has_no_id, pl.col("email").is_null()))):
            if named.is_empty():
                continue
            holders = Holders(self.people.lazy(), self.keys.lazy(), self.secret).of(kind, named[kind])
            found.append(named[holders["index"]].with_columns(holders["person"]))
            # An undo takes the detail away, and the refusal must still find its other forms.
            forms = equivalent_keys(named[kind], self.secret).filter(~pl.col("partial"))
            kept = forms.select(person=named["person"].gather(forms["index"]), kind=pl.lit(kind), key="key")
            kept = kept.filter(self.people["anonymous"].gather(kept["person"])).with_columns(current=False)
            self._set_keys(pl.concat([self.keys, kept.cast(tables.CONTACT_KEYS)]))
        return pl.concat(found)

    def finish_phones(self) -> None:
        """Complete the phones that were stored before their country was known."""
        waiting = self.people.filter(~pl.col("phone").str.contains(rf"^\+|{HASH}")).select("person", "phone")
        countries = self.profiles["country"].gather(waiting["person"]) if "country" in self.profiles.columns else None
        phones = normal_phones(waiting["phone"], countries, self.country)
        done = waiting.with_columns(phones).filter(pl.col("phone").str.starts_with("+"))
        if not done.is_empty():
            self.people = assigned(self.people, done)
            self._remember(done.with_columns(email_key=None, phone_key=contact_keys(done["phone"], self.secret)))
            self._suppress(done.filter(self.blocklist.lists("phone", done["phone"], only_forgotten=False))["person"])
            self.merge()

    def never_answered(self) -> int:
        """How many in the base have no consent, in a workspace that asks for it."""
        unanswered = pl.col("in_base") & pl.col("consent").is_null() & pl.col("consent").is_not_null().any()
        return self.people.select(unanswered.sum()).item()

    def settle(self, with_events: pl.Series) -> None:
        """Decide who is in the base. The others keep their number, their keys and any refusal, and nothing else."""
        stays = pl.col("listed") | pl.col("person").is_in(with_events.implode())
        self.people = self.people.with_columns(pl.when(stays).then(pl.col(CONTACTS)), in_base=stays)
        self.profiles = self.profiles.with_columns(
            pl.when(self.people["in_base"]).then(pl.exclude("person")).name.keep()
        )
        held = [
            self.people.select("person", kind=pl.lit(kind), key=contact_keys(self.people[kind], self.secret))
            for kind in KINDS
        ]
        today = pl.concat(held).drop_nulls().with_columns(current=True).cast(tables.CONTACT_KEYS)
        self._set_keys(pl.concat([self.keys.with_columns(current=False), today]))
        self.keys = self.keys.sort("person", "kind", "key")
        opted_out = self.keys.cast({"kind": pl.String}).join(self.blocklist.entries, ["kind", "key"])["person"]
        self._suppress(opted_out)
