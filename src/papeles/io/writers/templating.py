"""Jinja environments that translate their messages, with no dependency on the web app's libraries.

A catalogue is a package's `translations.toml`, which maps each English message to its Spanish and Catalan.
"""

import locale
import tomllib
from importlib.resources import files

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from papeles.io.writers.marking import annotate_event, annotate_text
from papeles.io.writers.wording import is_unnamed
from papeles.syntax.roles import get_role_column, get_role_gloss

LANGUAGES = ("es", "ca", "en")
SOURCE_LANGUAGE = "en"


def get_system_language() -> str:
    """Return the language of the locale, which Windows gives as `Spanish_Spain`, or English if it is another."""
    name = (locale.setlocale(locale.LC_CTYPE) or "").partition("_")[0]
    language = locale.normalize(name)[:2]
    return language if language in LANGUAGES else SOURCE_LANGUAGE


def load_catalogue(package: str) -> dict[str, dict[str, str]]:
    return tomllib.loads(files(package).joinpath("translations.toml").read_text("utf-8"))


def create_environment(language: str, *other_packages: str) -> Environment:
    """Load the templates and catalogues of this package and of `other_packages`."""
    packages = (*other_packages, __package__)
    catalogue = {
        message: translations[language]
        for package in packages
        if language != SOURCE_LANGUAGE
        for message, translations in load_catalogue(package).items()
    }
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package) for package in packages]),
        extensions=["jinja2.ext.i18n"],
        undefined=StrictUndefined,
        autoescape=True,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )

    def translate(message: str) -> str:
        return catalogue.get(message, message)

    environment.install_gettext_callables(  # type: ignore[attr-defined]
        translate, lambda singular, plural, count: translate(singular if count == 1 else plural), newstyle=True
    )
    environment.tests["unnamed"] = is_unnamed
    environment.globals |= {
        "language": language,
        "annotate_event": annotate_event,
        "annotate_text": annotate_text,
        "get_role_column": get_role_column,
        "get_role_gloss": get_role_gloss,
    }
    return environment
