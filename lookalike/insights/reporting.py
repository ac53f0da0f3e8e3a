"""Makes an audience's report."""

import numpy as np

from lookalike.audiences import Audience
from lookalike.features import Hidden
from lookalike.insights import groups, trial
from lookalike.insights.factors import factors_of
from lookalike.insights.quality import Quality, measure, narrowest
from lookalike.insights.report import Report
from lookalike.insights.traits import Traits
from lookalike.scoring import Model, course_for, latest, models, prepare
from lookalike.seeds import filters, seeds
from lookalike.store import Store, state_of, steady

LOOKED_AT = 10_000
ITEMS_NAMED = 5
QUALITY_FILE = "quality.json"


@steady
def assess(store: Store, seed: str) -> Quality:
    """How well a seed expands, before any audience is cut from it."""
    prepared = prepare(store, seed)

    def tested() -> str:
        model = prepared.model
        course = course_for(model, prepared.seed.version)
        return Quality.of(trial.run(model, course, "blend", model.dataset.learnable)).model_dump_json()

    return Quality.model_validate_json(prepared.version.derived(QUALITY_FILE, tested))


def assessed(store: Store, seed: str) -> Quality | None:
    """What `assess` found, if it has run on the seed's latest model."""
    with store.transaction() as session:
        row, model = latest(session, seeds.row_of(session, seed)), state_of(session).model_version
        if row is None or (row.seed_version, row.model_version) != (seeds.row_of(session, seed).version, model):
            return None
        version = store.open(row.version)
    file = version / QUALITY_FILE
    return Quality.model_validate_json(file.read_bytes()) if file.exists() else None


def make_report(audience: Audience) -> Report:
    model, options = models.current(audience.store), audience.options
    course = course_for(model, audience.seed_version)
    tried = trial.run(model, course, options.scorer, filters.passing(model.dataset, options.where, options.has))
    quality, (start, end) = Quality.of(tried), audience.row.facts["window"]

    everyone = audience.reachable(model.dataset)["person"]
    members = everyone.sample(min(len(everyone), LOOKED_AT), seed=0).to_numpy()
    traits = Traits.of(model, [members, course.persons], course.hidden)
    clusters = groups.Clusters.of(course.lesson.seed.vectors)
    seed_groups, audience_groups = map(clusters.nearest, (course.lesson.seed.vectors, model.base.vectors(members)))

    notes = {
        "The data or the model changed after this audience was built. The figures describe today's model.": (
            model.version.name != audience.row.model_version
        ),
        "Too few people pass the filters to test on, so lift and recall ignore the filters.": (
            not tried.filtered and bool(options.where or options.has)
        ),
        f"This audience is too small to test alone, so the figures describe {narrowest(tried):.1%} of the ranking.": (
            end - start < narrowest(tried)
        ),
    }
    suggested = quality.suggested_reach
    return Report(
        **dict(measure(tried, start, end)),
        **dict(quality),
        audience=audience.name,
        suggested_size=None if suggested is None else max(1, round(suggested * audience.row.eligible)),
        factors=factors_of(traits, members, course.persons, model.base.sample),
        groups=groups.described(traits, course.persons, seed_groups, audience_groups, model.base.sample),
        hidden=names_of(course.hidden, model),
        notes=[note for note, applies in notes.items() if applies],
    )


def names_of(hidden: Hidden, model: Model) -> list[str]:
    """Only items that many people have are named, since a rare one could point at a person."""
    items = np.array(hidden.items, int)
    owners = model.base.owners["items"][items]
    named = items[np.argsort(-owners, kind="stable")][: min(ITEMS_NAMED, (owners >= 10).sum())]
    names = [f"item {item_id}" for item_id in model.dataset.items().select("item_id").collect()[named, 0]]
    names += [f"{len(items) - len(named):,} rarer item(s)"] if len(items) > len(named) else []
    return [
        *names,
        *(f"column {name}" for name in hidden.columns),
        *hidden.measures,
        *["the kind of event that the seed was cut by"] * bool(hidden.weights),
        *[f"the last {hidden.days} days"] * bool(hidden.days),
    ]
