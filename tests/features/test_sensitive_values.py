import polars as pl
import pytest

from lookalike.features.columns import Column
from lookalike.features.privacy import reason_to_leave_out, without_sensitive_values

SENSITIVE = {
    "religion": [
        "Muslim, Catholic, Jewish, Hindu",
        "gold, silver, bronze, new, lapsed, Practising-Catholic",
        "katholisch, evangelisch, keine",
        "Católica, Ninguna, Otra",
        "musulmane, chrétienne, sans",
        "protestants, geen",
        "Żyd, brak",
        "religion:none, religion:other",
        "Baha'i, Druze",
        "halal, vegan, none",
    ],
    "health": [
        "Type 2 Diabetes, none",
        "pregnant_q3, vip",
        "isPregnant, other",
        "Cancer, none",
        "Insulin, Metformin, none",
        "first trimester, trying to conceive",
        "Schwanger, Neukunde",
        "Herzkrankheit, keine",
        "hipertensión, ninguna",
        "zwanger, nieuw",
    ],
    "race or ethnicity": [
        "White, Black, Asian, Other",
        "White, Hispanic",
        "White, Black, Other",
        "Black, White, Mixed",
        "Indian, Pakistani, Chinese, White",
        "Han, Uyghur, Tibetan",
        "Roma, Kurdish, Somali",
        "White British, Indian, Pakistani",
        "Branca, Preta, Parda",
        "Blanc, Noir, Arabe",
        "group: white, group: asian",
    ],
    "politics": [
        "Democrat, Republican, Independent",
        "Conservative, Moderate, Liberal",
        "Labour, Conservative, Green",
        "SPD, FDP, Grüne",
        "PP, PSOE, Vox",
        "gauche, droite, écologiste, socialiste",
    ],
    "sexual orientation": ["Straight, Gay", "straight, bi", "hétérosexuel, autre", "schwul, k. A.", "LGBTQ+, vip"],
}
HARMLESS = [
    "black, white",
    "black, white, red, blue, other",
    "Indian, Chinese, Pakistani, Somali",
    "Roma, Milano, Torino",
    "Black, White, Green, Brown",
    "schwarz, weiß, rot, blau",
    "black, white, red, blue, asian, italian, thai",
    "Indian, Chinese, Asian, African, Middle Eastern, Mexican",
    "Asian, European, African",
    "Israel, India, Iran (Islamic Republic of), Democratic Republic of the Congo, Niger",
    "Arabic, Hebrew, Hindi, English, Afrikaans",
    "Basic, Plus, Black, Liberty, Family Health",
    "Conservative, Moderate, Aggressive",
    "conservative, progressive",
    "Aries, Taurus, Gemini, Cancer, Leo",
    "straight, slim, skinny",
    "left, right",
    "Christian Dior, True Religion, Chanel",
    "Christchurch, Islamabad, Essex, Gaylord",
    "enabled, disabled, invited",
    "Jewellery, Health & Beauty, Temperature control",
    "healthy, at risk, churned",
    "History, Religion, Fiction, Science",
]


def column_of(values):
    return pl.Series("custom_3", values.split(", ") * 20)


@pytest.mark.parametrize(("kind", "values"), [(kind, values) for kind in SENSITIVE for values in SENSITIVE[kind]])
def test_values_show_a_sensitive_column(kind, values):
    cells = column_of(values)
    tags = pl.Series("custom_3", [["newsletter", value] for value in cells])
    assert reason_to_leave_out(cells) == reason_to_leave_out(tags) == f"sensitive: {kind}"
    assert reason_to_leave_out(cells, ["custom_3"]) is None


@pytest.mark.parametrize("values", HARMLESS)
def test_words_with_another_meaning_do_not(values):
    cells = column_of(values)
    assert reason_to_leave_out(cells) is None
    assert all(without_sensitive_values(Column.fit(cells, 10), []).values)


def test_a_stray_value_loses_its_token_and_the_column_stays():
    tags = pl.Series("tags", [[f"tag {n % 50}", *["diabetic"] * (n < 12)] for n in range(1000)])
    assert reason_to_leave_out(tags) is None
    rows = without_sensitive_values(Column.fit(tags, 10), []).encode(tags).toarray()
    assert rows[0].tolist() == rows[50].tolist() != rows[1].tolist()
