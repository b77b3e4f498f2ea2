"""Translations, accessibility and the header of the visitor screens."""

import ast
from pathlib import Path
from string import Formatter
from xml.etree import ElementTree

import pytest
from PIL import Image
from PySide6.QtCore import QCoreApplication, QLocale
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import QAbstractButton, QLineEdit, QPlainTextEdit
from support.kiosk_window import OffsetClock, SceneSource, UserSimulator

from eigenblock.app.kiosk import translation
from eigenblock.app.kiosk.window import KioskWindow
from eigenblock.app.runtime.startup import start_qt
from eigenblock.core.enrollment.guided_capture import Prompt
from eigenblock.core.kiosk import text
from eigenblock.core.kiosk.logo import erase_logo, import_logo
from eigenblock.core.kiosk.screens import Choice, Step
from eigenblock.core.kiosk.services import KioskServices


@pytest.fixture(autouse=True)
def english_locale(qapp):
    previous_locale = QLocale()
    QLocale.setDefault(QLocale("en_GB"))
    yield
    QLocale.setDefault(previous_locale)
    translation.install_language("en")


@pytest.fixture
def services(sqlite_services):
    return KioskServices(sqlite_services.gallery, OffsetClock())


@pytest.fixture
def user(qtbot, services):
    start_qt()
    user = UserSimulator(qtbot, KioskWindow(services, SceneSource(), full_screen=False))
    qtbot.addWidget(user.window, before_close_func=KioskWindow.shut_down)
    user.window.show()
    user.wait_for_step(Step.WELCOME)
    return user


def collect_templates():
    paths = [path for module in (text, translation) for path in Path(module.__file__).parent.rglob("*.py")]
    calls = [node for path in paths for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Call)]
    arguments = [call.args[0] for call in calls if getattr(call.func, "id", "") == "Text"]
    return {each.value for each in (*arguments, *Choice, *Prompt) if not isinstance(each, ast.Name)}


def get_field_names(template):
    return {field_name for _, field_name, _, _ in Formatter().parse(template) if field_name is not None}


@pytest.mark.parametrize("language", ["es", "de", "fr"])
def test_translation_is_complete_and_compiled(language):
    messages = ElementTree.parse(translation.TRANSLATION_DIRECTORY / f"{language}.ts").iter("message")
    translations = {message.findtext("source"): message.findtext("translation") for message in messages}
    assert translations.keys() == collect_templates()
    translation.install_language(language)
    for template, expected in translations.items():
        assert QCoreApplication.translate(translation.TRANSLATION_CONTEXT, template) == expected
        assert expected and get_field_names(expected) == get_field_names(template)


@pytest.mark.parametrize("name", ["Cancel", "{name} %1"])
def test_user_text_is_not_translated_or_formatted(name):
    translation.install_language("de")
    assert translation.translate_text(text.Text("Hello, {name}", name=name)) == f"Hallo, {name}"


@pytest.mark.parametrize(("locale", "expected"), [("de_AT", "de"), ("fr_CA", "fr"), ("ja_JP", "en")])
def test_default_language_follows_locale(locale, expected):
    QLocale.setDefault(QLocale(locale))
    assert translation.get_default_language() == expected


def test_language_change_and_countdown_retain_input(user, services):
    window = user.window
    user.answer_by_touch("Use my code")
    user.press_keys(*"Ada")
    user.tap_widget(window.header.language_button)
    user.wait_until(lambda: window.name_page.heading.title == "Su nombre" and user.find_buttons("Seguir"))
    window.language_timer.timeout.emit()
    assert window.language == "es", "the language is not reset during a flow"
    window.controller.state_worker.submit_job(lambda: setattr(services.clock, "offset_seconds", 21))
    user.wait_until(window.header.countdown_label.isVisible)
    assert window.name_page.input_field.text() == "Ada"
    user.tap_widget(window.name_page.heading)
    user.wait_until(window.header.countdown_label.isHidden)
    user.answer_by_touch("Cancelar")
    window.language_timer.timeout.emit()
    assert window.split_page.heading.title == "Welcome" and user.find_buttons("Register")


def test_controls_have_names_and_prompts_are_announced(user, monkeypatch):
    def assert_controls_have_names():
        controls = [each for kind in (QAbstractButton, QLineEdit, QPlainTextEdit) for each in window.findChildren(kind)]
        for control in filter(lambda control: control.isVisible(), controls):
            name = QAccessible.queryAccessibleInterface(control).text(QAccessible.Text.Name)
            assert name and name not in "⌫⇧", control

    window, messages = user.window, []
    monkeypatch.setattr(QAccessible, "updateAccessibility", lambda event: messages.append(event.message()))
    for label in ("Register", "I agree"):
        assert_controls_have_names()
        user.answer_by_touch(label)
    for answer in ("Ada", "1234"):
        assert_controls_have_names()
        user.answer_by_keyboard(answer)
    assert "365 days" in messages[0] and messages[1].startswith("Your name") and "too easy" in messages[-1]


def test_header_follows_logo(user, services, tmp_path):
    Image.new("RGB", (2000, 1000), "teal").save(tmp_path / "logo.jpg")
    import_logo(services, tmp_path / "logo.jpg")
    logo_view = user.window.header.logo_view
    user.wait_until(lambda: logo_view.pixmap.size().toTuple() == (320, 160))
    erase_logo(services)
    user.wait_until(lambda: logo_view.pixmap.isNull())
