"""Reads phone numbers as the phonenumbers library does: whole columns at once where its rules are plain."""

import re
from contextlib import suppress

import phonenumbers
import polars as pl
from phonenumbers import PhoneMetadata, PhoneNumber

CALLING_CODE = f"(?:{'|'.join(map(str, sorted(phonenumbers.supported_calling_codes())))})"
E164 = r"^\+[1-9][0-9]{6,14}$"
NORTH_AMERICA = 1
DIGITS = pl.col("digits")
# Mexico dropped these prefixes in 2019, and the library with it, but address books still have them.
OLD_MEXICAN = re.compile(r"(?:00)?521(\d{10})")
OLD_MEXICAN_TRUNK = re.compile(r"(?:04[45]|01)(\d{10})")


def digits_of(texts: pl.Series) -> pl.Series:
    """The digits and any plus sign, without labels, punctuation or an extension. Null where it is no number."""
    if texts.str.len_bytes().sum() != texts.str.len_chars().sum():
        texts = texts.str.normalize("NFKC")
        if foreign := texts.str.extract_all(r"[\d--0-9]").explode().drop_nulls().unique().to_list():
            texts = texts.str.replace_many(foreign, [phonenumbers.normalize_digits_only(digit) for digit in foreign])
    bare = pl.first().str.replace(r"^\s*'?(\p{L}+\.?\s*:)?|^=", "")
    bare = bare.str.replace(r"(?i)[\s,;]*(ext\.?=?|x|#)\s*\d+$|\.0$|\s+\(\p{L}+\)$", "")
    bare = bare.str.replace_all(r"[\s\p{Pd}\p{Cf}\u2212\u30fc()\[\]./\"]", "")
    return texts.to_frame().select(pl.when(bare.str.contains(r"^\+?[0-9]{6,24}$")).then(bare)).to_series()


def read_phones(digits: pl.Series, regions: pl.Series) -> pl.Series:
    """E.164, or null. Where the region is empty, a number that shows no country code stays as it is."""
    numbers = pl.DataFrame({"digits": digits, "region": regions})
    numbers = numbers.with_columns(_with_plus(numbers)).with_row_index()
    code = DIGITS.str.extract(rf"^\+({CALLING_CODE})")
    numbers = numbers.with_columns(plan=pl.when(DIGITS.str.starts_with("+")).then(code).otherwise("region"))
    parts = [
        part.with_columns(phone=_plainly(str(plan)) if plan is not None else pl.lit(None, pl.String))
        for (plan,), part in numbers.partition_by("plan", as_dict=True).items()
    ]
    numbers = pl.concat(parts).sort("index")
    hard = numbers.filter(pl.col("phone").is_null(), DIGITS.is_not_null()).select("digits", "region").unique()
    hard = hard.with_columns(parsed=pl.Series([_parsed(*row) for row in hard.iter_rows()], dtype=pl.String))
    numbers = numbers.join(hard, on=["digits", "region"], how="left", maintain_order="left")
    return numbers.select(pl.coalesce("phone", "parsed")).to_series()


def _plan_of(region: str) -> PhoneMetadata:
    plan = PhoneMetadata.metadata_for_region(region)
    assert plan
    return plan


def _with_plus(numbers: pl.DataFrame) -> pl.Expr:
    """Most countries dial abroad with 00. Where the country is unknown, 001 may begin another such prefix."""
    region = pl.col("region")
    usual = [name for name in numbers["region"].unique() if name and _plan_of(name).international_prefix == "00"]
    is_abroad = region.is_in(pl.Series(usual, dtype=pl.String).implode()) & DIGITS.str.contains(r"^00[1-9]")
    is_abroad |= (region == "") & DIGITS.str.contains(r"^00([2-9]|1[0-9]{10}$)")
    return pl.when(is_abroad).then("+" + DIGITS.str.slice(2)).otherwise(DIGITS).alias("digits")


def _plainly(plan: str) -> pl.Expr:
    """For numbers of one calling code, one region, or neither. Null where the library has to decide."""
    if not plan:
        return pl.when(DIGITS.str.contains(r"^0*[1-9][0-9]{5,14}$")).then(DIGITS)
    return _international(int(plan)) if plan.isdigit() else _national(_plan_of(plan))


def _international(code: int) -> pl.Expr:
    plan = PhoneMetadata.metadata_for_region_or_calling_code(code, phonenumbers.region_code_for_country_code(code))
    assert plan
    rest = DIGITS.str.slice(len(f"+{code}"))
    as_written = (_prefix_of(rest, plan) == "") & ~rest.str.starts_with("0") & DIGITS.str.contains(E164)
    return pl.when(as_written).then(DIGITS).otherwise(f"+{code}" + _after_trunk(rest, plan))


def _national(plan: PhoneMetadata) -> pl.Expr:
    # Without its trunk prefix, a number may be a foreign one whose plus sign a spreadsheet dropped.
    needs_trunk = plan.national_prefix and plan.country_code != NORTH_AMERICA
    kinds = (plan.mobile, plan.fixed_line) if needs_trunk else (plan.general_desc,)
    bare = pl.when(_prefix_of(DIGITS, plan) == "", pl.any_horizontal(_is_of(DIGITS, kind) for kind in kinds))
    unclear = DIGITS.str.contains(f"(?-u)^(?:{plan.international_prefix})")
    if plan.country_code != NORTH_AMERICA:
        unclear |= DIGITS.str.starts_with(str(plan.country_code))
    number = bare.then(pl.when(_is_of(DIGITS, plan.general_desc)).then(DIGITS)).otherwise(_after_trunk(DIGITS, plan))
    return pl.when(~unclear).then(f"+{plan.country_code}" + number)


def _prefix_of(digits: pl.Expr, plan: PhoneMetadata) -> pl.Expr:
    """What the library would strip or rewrite: a trunk prefix, a carrier's code, Argentina's 15."""
    return digits.str.extract(f"(?-u)^(?:{plan.national_prefix_for_parsing or ''})", 0).fill_null("")


def _after_trunk(digits: pl.Expr, plan: PhoneMetadata) -> pl.Expr:
    if not plan.national_prefix:
        return pl.lit(None, pl.String)
    number = digits.str.strip_prefix(plan.national_prefix)
    return pl.when(_prefix_of(digits, plan) == plan.national_prefix, _is_of(number, plan.general_desc)).then(number)


def _is_of(digits: pl.Expr, kind: phonenumbers.PhoneNumberDesc | None) -> pl.Expr:
    if not (kind and kind.national_number_pattern):
        return pl.lit(False)
    fits = digits.str.contains(f"(?-u)^(?:{kind.national_number_pattern})$")
    return fits & digits.str.len_bytes().is_in(list(kind.possible_length))


def _parsed(digits: str, region: str) -> str | None:
    """The library's reading, unless that is no real number and the digits begin with a country code instead."""
    written = _parse(digits, region)
    abroad = re.sub(r"^(\+|00)?", "+", digits)
    readings = [written, _parse(abroad), _parse(re.sub(rf"^(\+{CALLING_CODE})0", r"\1", abroad))]
    if valid := next((number for number in readings if number and phonenumbers.is_valid_number(number)), None):
        return _formatted(valid)
    if old := OLD_MEXICAN.fullmatch(digits) or (region == "MX" and OLD_MEXICAN_TRUNK.fullmatch(digits)):
        return f"+52{old[1]}"
    whole = phonenumbers.ValidationResult.IS_POSSIBLE
    if written and phonenumbers.is_possible_number_with_reason(written) == whole:
        return _formatted(written)
    # A number that names its country is kept, since it may be newer than the library.
    named = readings[1] if digits.startswith(("+", "00")) else None
    return _formatted(named) if named and re.match(E164, _formatted(named)) else None


def _parse(digits: str, region: str = "") -> PhoneNumber | None:
    with suppress(phonenumbers.NumberParseException):
        return phonenumbers.parse(digits, region or None)
    return None


def _formatted(number: PhoneNumber) -> str:
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
