"""The panels in display order."""

from eigenblock.app.inspector.panels.block import BlockPanel
from eigenblock.app.inspector.panels.eigenblocks import EigenblocksPanel
from eigenblock.app.inspector.panels.identity import IdentityPanel
from eigenblock.app.inspector.panels.panel import Panel
from eigenblock.app.inspector.panels.template import TemplatePanel
from eigenblock.app.inspector.panels.votes import VotesPanel


def create_panels() -> dict[str, Panel]:
    """Return one of each panel. The keys are public: they are the names of the exported PNG files."""
    return {
        "block": BlockPanel(),
        "votes": VotesPanel(),
        "template": TemplatePanel(),
        "eigenblocks": EigenblocksPanel(),
        "identity": IdentityPanel(),
    }
