"""The steps of the tour, in the order of the pipeline."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from eigenblock.app.inspector.figure_painter import FigurePainter
from eigenblock.app.live.tour import figures, overlays
from eigenblock.app.live.tour.state import TourState
from eigenblock.app.rendering.viewport import Viewport


@dataclass(frozen=True)
class TourStep:
    title: str
    sentence: str
    equation: str  # Qt rich text
    citation: str
    paint_overlay: Callable[[QPainter, TourState, Viewport], None]
    draw_figure: Callable[[FigurePainter, TourState, QRectF], None]
    departure: str = ""  # how the other methods differ from the paper in this step
    needs_explanation: bool = False


STEPS = (
    TourStep(
        "Blocks",
        "The frame is cut into small blocks, and the DCT turns each into frequencies.",
        "<i>B</i>(<i>u</i>,<i>v</i>) = &alpha;(<i>u</i>,<i>v</i>) &Sigma;<sub><i>y</i></sub> &Sigma;<sub><i>x</i></sub>"
        " <i>I</i>(<i>x</i>,<i>y</i>) &beta;(<i>x</i>,<i>y</i>,<i>u</i>,<i>v</i>)",
        "QCEB, eq. (1)",
        overlays.paint_grid,
        figures.draw_block_transform,
    ),
    TourStep(
        "Classes",
        "Two coefficients give the direction of a block's edge, and a block without one is unreliable.",
        "<b>D</b> = <i>B</i>(1,0) + <i>j</i> <i>B</i>(0,1)",
        "QCEB, eq. (4)",
        overlays.paint_classes,
        figures.draw_class_counts,
    ),
    TourStep(
        "Eigen-blocks",
        "Each block is reduced to the weights of its class's eigen-blocks, and the frame shows what remains.",
        "<i>LFV</i> = <i>U</i><sub><i>k</i></sub><sup>T</sup> (<i>B</i> &minus; <i>m</i><sub><i>k</i></sub>)",
        "QCEB, eq. (19)",
        overlays.paint_reconstruction,
        figures.draw_eigenblocks,
    ),
    TourStep(
        "Votes",
        "A block that resembles a part of a face votes for where that face's center would be.",
        "<i>MD</i> = <i>K</i><sub>0</sub> exp(&minus;‖<i>LFV</i> &minus; <i>LFV</i>&prime;‖<sup>2</sup>"
        " / &sigma;<sup>2</sup>)",
        "QCEB, section 5",
        overlays.paint_face_votes,
        figures.draw_face_votes,
        departure="This method looks each vote up in a trained table",
    ),
    TourStep(
        "A(m,n)",
        "The votes add up at each position, and the peaks are the candidates for faces.",
        "<i>A</i>(<i>PD</i>) += <i>MD</i>, &nbsp; <i>Matchness</i> = <i>A</i>(<i>m</i>*,<i>n</i>*)",
        "QCEB, section 5 and eq. (20)",
        overlays.paint_accumulation,
        figures.draw_heatmap_profile,
    ),
    TourStep(
        "Aligned face",
        "Landmarks confirm the peak, and the face is rotated and scaled to a fixed position.",
        "&theta; = arctan(&Delta;<i>y</i> / &Delta;<i>x</i>), &nbsp; <i>s</i> = <i>d</i><sub>0</sub> / <i>d</i>",
        "From the eyes; the papers give no equation",
        overlays.paint_landmarks,
        figures.draw_aligned_face,
        needs_explanation=True,
    ),
    TourStep(
        "Histograms",
        "Each pixel's differences to its neighbors are quantized, and counted in each region of the face.",
        "<i>dIx</i> = <i>I</i>(<i>i</i>+1, <i>j</i>) &minus; <i>I</i>(<i>i</i>, <i>j</i>)<br>"
        "<i>dIy</i> = <i>I</i>(<i>i</i>, <i>j</i>+1) &minus; <i>I</i>(<i>i</i>, <i>j</i>)",
        "RD-APIDQ, eq. (1)",
        overlays.paint_landmarks,
        figures.draw_histograms,
        departure="This method passes the histograms through a small network",
        needs_explanation=True,
    ),
    TourStep(
        "Match",
        "The nearest enrolled person is named only if the score passes the threshold.",
        "<i>D</i> = &Sigma; <i>w<sub>i</sub> d<sub>i</sub></i> / &Sigma; <i>w<sub>i</sub></i>, &nbsp;"
        " <i>d<sub>i</sub></i> = &Sigma;<sub><i>j</i></sub> |<i>freq<sub>j</sub></i><sup>in</sup> &minus;"
        " <i>freq<sub>j</sub></i><sup>db</sup>|",
        "RD-APIDQ, eqs. (2) and (3)",
        overlays.paint_names,
        figures.draw_candidates,
        departure="This method compares trained descriptors",
    ),
)
