"""English glosses and table columns for AnCora's role labels."""

from functools import lru_cache

from papeles.syntax.frames import get_argument_number

THEMES = {
    "agt": "agent", "cau": "cause", "exp": "experiencer", "src": "source", "pat": "patient", "tem": "theme",
    "cot": "co-theme", "atr": "attribute", "ben": "beneficiary", "ext": "extent", "ins": "instrument", "loc": "place",
    "tmp": "time", "mnr": "manner", "ori": "origin", "des": "destination", "fin": "purpose", "ein": "initial state",
    "efi": "final state", "adv": "circumstance", "prp": "purpose", "pnc": "purpose",
}  # fmt: skip
ROLE_COLUMNS = ("arg0", "arg1", "arg2", "arg3", "arg4", "time", "place", "manner", "cause", "purpose", "other")


def get_role_gloss(role: str) -> str:
    if role.startswith("argL"):
        return "idiom part"
    return THEMES.get(role.replace("_", "-").rpartition("-")[2].lower(), "complement" if role.endswith("-null") else "")


@lru_cache(maxsize=1024)
def get_role_column(role: str) -> str:
    """Return the event table's column for `role`."""
    number = get_argument_number(role)
    column = get_role_gloss(role) if number is None else f"arg{number}"
    return column if column in ROLE_COLUMNS else "other"
