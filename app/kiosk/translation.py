"""Translation of the visitor screens through Qt. The sources are translations/*.ts, compiled to the .qm files."""

from enum import StrEnum
from functools import cache
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QLocale, QTranslator

from eigenblock.core.kiosk.text import Text

TRANSLATION_DIRECTORY = Path(__file__).with_name("translations")
TRANSLATION_CONTEXT = "visitor"
SOURCE_LANGUAGE = "en"
NAME_BY_LANGUAGE = {"en": "English", "es": "Español", "de": "Deutsch", "fr": "Français"}


def get_default_language() -> str:
    """Return the first of the locale's languages that has a translation, or else `SOURCE_LANGUAGE`."""
    languages = (tag.partition("-")[0] for tag in QLocale().uiLanguages())
    return next((language for language in languages if language in NAME_BY_LANGUAGE), SOURCE_LANGUAGE)


def install_language(language: str) -> None:
    """Select the language of `translate_text`. Qt then sends `LanguageChange` to every widget."""
    for other_language in NAME_BY_LANGUAGE.keys() - {SOURCE_LANGUAGE}:
        QCoreApplication.removeTranslator(_load_translator(other_language))
    if language != SOURCE_LANGUAGE:
        QCoreApplication.installTranslator(_load_translator(language))


def translate_text(text: object) -> str:
    """Translate a `Text` with its arguments, or a `Choice` or `Prompt`. Anything else is only converted to `str`."""
    if isinstance(text, Text):
        arguments = {name: translate_text(value) for name, value in text.arguments.items()}
        return QCoreApplication.translate(TRANSLATION_CONTEXT, text.template).format(**arguments)
    return QCoreApplication.translate(TRANSLATION_CONTEXT, text.value) if isinstance(text, StrEnum) else str(text)


@cache
def _load_translator(language: str) -> QTranslator:
    translator, path = QTranslator(), TRANSLATION_DIRECTORY / f"{language}.qm"
    if not translator.load(str(path)):
        raise OSError(f"Cannot load the translation {path}")
    return translator
