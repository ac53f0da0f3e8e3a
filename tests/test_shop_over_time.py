"""Random weeks in a shop's life, against a plain model of the rules."""

import hashlib
import os
import random
import shutil
from collections import Counter
from datetime import datetime, timedelta

import polars as pl
import pytest

from lookalike import Workspace

PEOPLE = [f"u{number:02}" for number in range(70)]
SEED, OTHERS = PEOPLE[:30], PEOPLE[30:]
START = datetime(2025, 1, 1, 9, 7)
RUNS = int(os.environ.get("LOOKALIKE_RUNS", 2))
FIRST_ORDERS = {number: (PEOPLE[number % 70], 100.0 + number, "paid") for number in range(140)}


def email(person):
    return f"{person}@example.com"


def order_file(orders):
    lines = (
        f"{number},{person},item-{number % 11},{START + timedelta(hours=number)},{value},{status}\n"
        for number, (person, value, status) in orders.items()
    )
    return "order_id,user_id,sku,date,value,status\n" + "".join(lines)


def user_file(answers, with_emails=()):
    lines = (f"{person},{email(person) * (person in with_emails)},{answer}\n" for person, answer in answers.items())
    return "user_id,email,consent\n" + "".join(lines)


class Model:
    def __init__(self):
        self.exports = [dict(FIRST_ORDERS)]  # the shop's orders, as they stood each time that they were exported
        self.imports = {}  # by id: an export's number, a return, or yeses with their moment
        self.said_no, self.opted_in, self.moment = {}, {}, 0
        self.refused, self.opted_out, self.erased = set(), set(), set()

    def of_kind(self, kind):
        return [facts for each, facts in self.imports.values() if each == kind]

    def spend(self):
        orders = self.exports[max(self.of_kind("export"), default=0)]
        returned = Counter()
        for number, _, amount in set(self.of_kind("return")):
            returned[number] += amount
        spend = Counter()
        for number, (person, value, status) in orders.items():
            if status == "paid" and person not in self.erased:
                spend[person] += value - returned[number]
        return dict(spend)

    def reachable(self):
        def agrees(person):
            yeses = [moment for people, moment in self.of_kind("yeses") if person in people]
            return max([0, self.opted_in.get(person, 0), *yeses]) > self.said_no.get(person, -1)

        return set(filter(agrees, PEOPLE)) - self.refused - self.opted_out - self.erased


class Shop:
    """Each step is done to the workspace and to the model."""

    def __init__(self, workspace, folder, draw):
        self.workspace, self.folder, self.draw, self.model = workspace, folder, draw, Model()
        self.uploaded = set()  # what a platform holds that follows every file of changes

    def file(self, text):
        (self.folder / "upload.csv").write_text(text)
        return self.folder / "upload.csv"

    def someone(self):
        return self.draw.choice(sorted(set(OTHERS[:12]) - self.model.erased))

    def export_new_orders(self):
        orders = dict(self.model.exports[-1])
        for number in self.draw.sample([*range(30, 45), *range(140, len(orders))], 4):
            person, value, status = orders[number]
            changes = {"paid": [(value - 1.5, "paid"), (value, "refunded")], "pending": [(value, "paid")]}
            orders[number] = person, *self.draw.choice(changes.get(status, [(value, status)]))
        orders[len(orders)] = self.draw.choice(OTHERS), 50.0, self.draw.choice(["paid", "pending"])
        self.model.exports.append(orders)
        if self.draw.random() < 0.8:
            self.import_export(len(self.model.exports) - 1)

    def import_an_earlier_export(self):
        self.import_export(self.draw.randrange(len(self.model.exports)))

    def import_export(self, number):
        found = self.workspace.import_data(events=self.file(order_file(self.model.exports[number])))
        self.model.imports[found.id] = "export", number

    def import_a_return(self):
        number = self.draw.choice([number for number in range(30, 45) if PEOPLE[number] not in self.model.erased])
        day, amount = self.draw.choice([1, 2]), self.draw.choice([1, 3])
        row = f"{number},{PEOPLE[number]},item-{number % 11},2025-01-1{day},-{amount},\n"
        found = self.workspace.import_data(events=self.file(order_file({}) + row))
        self.model.imports[found.id] = "return", (number, day, amount)

    def import_answers(self):
        model, people = self.model, {self.someone() for _ in range(6)}
        answers = {
            person: self.draw.choice(["yes", "yes", "yes", "no", "unsubscribed", ""]) for person in sorted(people)
        }
        found = self.workspace.import_data(users=self.file(user_file(answers)))
        model.moment += 1
        model.imports[found.id] = "yeses", ({person for person in people if answers[person] == "yes"}, model.moment)
        model.said_no |= {person: model.moment for person in people if answers[person] == "no"}
        model.refused |= {person for person in people if answers[person] == "unsubscribed"}

    def undo(self):
        if self.model.imports:
            undone = self.draw.choice(list(self.model.imports))
            self.workspace.undo_import(undone)
            del self.model.imports[undone]

    def opt_out(self):
        self.workspace.suppress(self.file(f"email\n{email(person := self.someone())}\n"))
        self.model.opted_out.add(person)

    def opt_in(self):
        self.workspace.opt_in(self.file(f"user_id\n{(person := self.someone())}\n"))
        self.model.moment += 1
        self.model.opted_in[person] = self.model.moment
        self.model.refused.discard(person)
        self.model.opted_out.discard(person)

    def erase(self):
        self.workspace.forget(self.file(f"user_id\n{(person := self.someone())}\n"), self.folder / "removals")
        self.model.erased.add(person)
        self.uploaded.discard(person)

    def refresh(self):
        members = set(self.workspace.refresh("all").members()["user_id"])
        assert members == self.model.reachable() - set(SEED)

    def export(self):
        self.workspace.export("all", self.folder / "meta.csv", to="meta", changes=True)
        self.uploaded = (self.uploaded - self.people_in("meta-remove.csv")) | self.people_in("meta-add.csv")
        assert self.uploaded <= self.model.reachable()
        assert self.uploaded == set(self.workspace.audience("all").members()["user_id"])

    def people_in(self, name):
        hashes = set(pl.read_csv(self.folder / name, infer_schema=False)["email"])
        return {person for person in PEOPLE if hashlib.sha256(email(person).encode()).hexdigest() in hashes}

    def check(self):
        dataset = self.workspace.store.dataset()
        events = dataset.events().join(dataset.people(), "person").group_by("user_id").agg(pl.col("value").sum())
        assert dict(events.collect().rows()) == pytest.approx(self.model.spend())
        assert self.workspace.overview().total_value == pytest.approx(sum(self.model.spend().values()))
        assert set(dataset.people().collect().filter(dataset.reachable)["user_id"]) == self.model.reachable()


STEPS = {
    Shop.export_new_orders: 4,
    Shop.import_an_earlier_export: 3,
    Shop.import_a_return: 3,
    Shop.import_answers: 3,
    Shop.undo: 4,
    Shop.opt_out: 1,
    Shop.opt_in: 1,
    Shop.erase: 1,
    Shop.refresh: 1,
    Shop.export: 3,
}


@pytest.fixture(scope="module")
def opening_day(tmp_path_factory):
    folder = tmp_path_factory.mktemp("opening")
    files = {"events": order_file(FIRST_ORDERS), "users": user_file(dict.fromkeys(PEOPLE, "yes"), PEOPLE)}
    for name, text in (files | {"seed": "\n".join(["user_id", *SEED])}).items():
        (folder / name).write_text(text)
    workspace = Workspace(folder / "workspace")
    workspace.import_data(events=folder / "events", users=folder / "users")
    workspace.train(max_epochs=1)
    workspace.add_seed("vip", folder / "seed")
    workspace.expand("vip", "100%", "all", scorer="centroid")
    return workspace.store.root


@pytest.mark.parametrize("seed", range(RUNS))
def test_no_barred_person_is_exported_and_no_total_is_wrong(opening_day, tmp_path, seed):
    draw = random.Random(seed)
    shop = Shop(Workspace(shutil.copytree(opening_day, tmp_path / "workspace")), tmp_path, draw)
    steps = [step for step, times in STEPS.items() for _ in range(times)]
    for step in [*draw.sample(steps, len(steps)), Shop.refresh, Shop.export]:
        step(shop)
        shop.check()
