"""Run by the released code, it writes a workspace on each database. `contents` is read by both releases."""

import json
import shutil
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import polars as pl

import lookalike
from lookalike import Workspace
from lookalike.ingest.inbox import Event
from tests import planted

PEOPLE = 300
OPTED_OUT, ERASED, STRANGER = [planted.user(13), planted.user(14)], planted.user(15), "stranger@example.com"
REFUSED = planted.user(16)


def tables():
    events = planted.events(people=PEOPLE)
    return {
        "events": events,
        "users": planted.users(PEOPLE).with_columns(consent=pl.col("user_id") != REFUSED),
        "items": planted.items(),
        "impressions": events.head(600).select("user_id", "item_id", "timestamp", clicked=pl.col("value") > 25),
    }


def contents(shop, folder):
    totals, effect = shop.overview(), shop.measure("spring", folder / "conversions.csv")
    clicks = shop.rank_ads(planted.user(1), ["item-1", "item-30", "item-60"], model="base")
    return {
        "tables": [totals.events, totals.users, totals.items, totals.impressions, round(totals.total_value, 2)],
        "choices": [totals.reachable, totals.suppressed],
        "seeds": {seed.name: sorted(seed.members()["user_id"]) for seed in shop.seeds()},
        "audiences": {audience.name: audience.members()["user_id"].to_list() for audience in shop.audiences()},
        "held": shop.audience("spring").held,
        "effect": [effect.exported.people, effect.exported.converted, effect.holdout.people, effect.holdout.converted],
        "exports": [[export.name, export.to, export.rows] for export in shop.exports()],
        "clicks": clicks["ctr"].cast(pl.Float64).round(3).to_list(),
        "schedules": sorted([schedule.name, schedule.cron] for schedule in shop.jobs.schedules()),
        "jobs": [job.request.kind for job in shop.jobs.unfinished()],
    }


def write(folder):
    shop = Workspace(folder / "sqlite")
    shop.import_data(**planted.written(folder, **tables()))
    pl.DataFrame({"email": [STRANGER]}).write_csv(folder / "stranger.csv")
    shop.suppress(folder / "stranger.csv", column="email")
    shop.suppress(planted.listed(folder / "opt-outs.csv", OPTED_OUT))
    shop.forget(planted.listed(folder / "erase.csv", [ERASED]))
    shop.train(max_epochs=1)
    shop.train_ctr("base", max_epochs=1)
    shop.add_seed("listed", planted.listed(folder / "listed.csv", planted.in_group(0, 40)))
    shop.add_rule_seed("top", top_spenders="10%")
    shop.expand("listed", "100%", "plain")
    shop.expand("listed", 150, "spring", holdout="20%", exclude=["top"])
    shop.export("spring", folder / "spring.csv", to="meta")
    shop.expand_bands("top", ["10%", "30%"])
    for size in (60, 40):
        shop.expand("listed", size, "moved")
        shop.export("moved", folder / "moved.csv", to="meta")
    tomorrow = datetime.now(UTC) + timedelta(1)
    planted.listed(folder / "conversions.csv", map(planted.user, range(1, PEOPLE, 2)), timestamp=tomorrow)
    for job in shop.jobs.unfinished():
        shop.jobs.cancel(job.id)
    shop.jobs.expand("listed", 30, "queued")
    shop.jobs.schedule_training("weekly")
    shop.jobs.schedule_refresh("spring", "daily", folder / "scheduled", to=["meta"])
    shop.post_events([Event(user_id="posted", item_id="item-1")])
    return shop


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    assert Path(lookalike.__file__).is_relative_to(folder), "This is not the released code."
    shop = write(folder)
    (folder / "contents.json").write_text(json.dumps(contents(shop, folder)))
    for url in sys.argv[2:]:
        Workspace(shutil.copytree(shop.store.root, folder / "postgres"), url)
