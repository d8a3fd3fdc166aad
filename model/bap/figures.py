"""Pictures of BAP at work: one trial of reading, and writing through the effectors."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from penup.files.figures import COLOURS, literal, new_figure
from penup.model.bap.learning import Bap
from penup.model.bap.reading import both_posteriors
from penup.model.bap.switches import simulate
from penup.model.bap.via_points import BOX, ViaPoints, extract_via_points
from penup.model.bap.writing import Plan
from penup.model.effectors import Performance
from penup.stimuli.trajectory import Corpus, Trajectory

_SEEN, _MOTOR, _FAINT = COLOURS[0], COLOURS[1], COLOURS[7]
_ARROW = 0.02  # a via-point's arrow shows where its velocity leads in this share of the duration
_MOST_NUMBERED = 32
_MOST_BARS = 30


def trial_figure(model: Bap, seen: Trajectory, title: str) -> Figure:
    """The seen via-points, the simulated trajectory with its own, and both posteriors."""
    via = extract_via_points(Corpus.of([seen]), model.settings)
    simulated, simulated_via = simulate(via, model.settings)
    figure = new_figure(11, 3.8)
    left, middle, right = figure.subplots(1, 3, width_ratios=(1, 1, 1.7))
    _draw(left, _boxed(seen), _SEEN, f"Seen: {len(via.t)} via-points", via)
    path = _boxed(simulated[0]) if model.settings.rescale_simulation else simulated[0]
    _draw(middle, path, _MOTOR, f"Simulated: {len(simulated_via.t)} via-points", simulated_via)
    without, with_simulation = both_posteriors(model, seen)
    shown = np.sort(np.argsort(-without - with_simulation)[:_MOST_BARS])
    places = np.arange(len(shown))
    right.bar(places - 0.2, without[shown], 0.4, color=_SEEN, label="without simulation (Eq. 22)")
    right.bar(places + 0.2, with_simulation[shown], 0.4, color=_MOTOR, label="with (Eq. 34)")
    right.set_xticks(places, [literal(model.letters[place]) for place in shown])
    right.set(ylim=(0, 1.15), yticks=np.linspace(0, 1, 5), ylabel="Probability", title="Posteriors")
    right.legend(loc="upper center", ncols=2, frameon=False, fontsize="small")
    right.spines[["top", "right"]].set_visible(False)
    figure.suptitle(literal(title))
    return figure


def production_figure(
    plan: Plan, performances: Mapping[str, Performance], seen: Trajectory | None, title: str
) -> Figure:
    """The plan (and the trace copied, if any), then each effector's drawing and commands."""
    figure = new_figure(3.1 * (1 + len(performances)), 6)
    top, bottom = figure.subplots(2, 1 + len(performances), height_ratios=(1.2, 1))
    if seen is None:
        bottom[0].set_axis_off()
    else:
        _draw(top[0], _boxed(seen), _SEEN, "Seen")
    planned = top[0] if seen is None else bottom[0]
    _draw(planned, plan.trajectory, _MOTOR, f"Planned: {len(plan.via.t)} via-points", plan.via)
    for drawing, commands, (name, done) in zip(
        top[1:], bottom[1:], performances.items(), strict=True
    ):
        drawing.plot(done.drawn.x, done.drawn.y, color="black", marker=".", markersize=0.5)
        drawing.set(title=f"{name}\nstrays {done.error_of_height:.2%} of the height", xlabel="cm")
        drawing.set_aspect("equal", adjustable="datalim")
        _draw_commands(commands, done)
    figure.suptitle(literal(title))
    return figure


def _draw_commands(axes: Axes, done: Performance) -> None:
    values = done.commands.filter(like="_rad_")
    for colour, (name, column) in zip(COLOURS, values.items(), strict=False):
        axes.plot(done.commands["t"], column, color=colour, linewidth=1, label=name)
    # The jolt that starts an arm from rest would flatten all the rest.
    limit = 1.8 * np.percentile(np.abs(values), 99)
    axes.set(xlabel="Time (s)", ylim=(-limit, 1.4 * limit))
    axes.legend(loc="upper right", frameon=False, fontsize="x-small")
    axes.spines[["top", "right"]].set_visible(False)


def _boxed(trace: Trajectory) -> Trajectory:
    """In the units of the via-points."""
    x, y = ((v - np.nanmin(v)) * BOX / (trace.size or 1) for v in (trace.x, trace.y))
    return Trajectory(trace.t, x, y)


def _draw(
    axes: Axes, trace: Trajectory, colour: str, title: str, via: ViaPoints | None = None
) -> None:
    axes.plot(trace.x, trace.y, color=colour, linewidth=2, marker=".", markersize=1.5)
    axes.set_title(title)
    axes.set_aspect("equal", adjustable="datalim")
    axes.margins(0.12)
    axes.set_axis_off()
    if via is None:
        return
    axes.scatter(
        via.x, via.y, s=28, c=np.where(via.gap_edge, "white", "black"), ec="black", zorder=3
    )
    axes.quiver(
        via.x,
        via.y,
        via.vx,
        via.vy,
        angles="xy",
        scale_units="xy",
        scale=1 / _ARROW,
        color=_FAINT,
        width=0.007,
        zorder=2.5,
    )
    for n, place in enumerate(list(zip(via.x, via.y, strict=True))[:_MOST_NUMBERED]):
        axes.annotate(str(n), place, (4, 4), textcoords="offset points", fontsize="small")
