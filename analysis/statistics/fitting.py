"""Maximum likelihood for a logistic mixed model: estimates, standard errors and nested tests."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.optimize import lsq_linear
from scipy.special import expit
from threadpoolctl import ThreadpoolController

from penup.analysis.statistics.laplace import Likelihood, Model
from penup.stimuli.trajectory import Floats

LARGEST_LAPSE = 0.5
"""Ours: no limit in practice. Someone who guesses on half the trials is not doing the task."""

_ZERO_VARIANCE = 1e-8  # lme4 calls a fit singular at this variance
_LARGEST_VARIANCE = 400.0
_LARGEST_EFFECT = 60.0
_START_VARIANCE = 0.2
_LONGEST_STEP = 3.0
_TOLERANCE = 1e-8  # of the log likelihood that one more step promises
_STALLED_TOLERANCE = 0.02
_MOST_STEPS = 200
_REMEMBERED_STEPS = 4

# The matrices are small, so threads only wait for each other.
_one_thread = ThreadpoolController().wrap(limits=1)


@dataclass(frozen=True, eq=False)
class Fit:
    at: Likelihood
    held: list[int]
    converged: bool

    @property
    def loglik(self) -> float:
        return self.at.value

    @property
    def fixed(self) -> dict[str, float]:
        model = self.at.model
        return dict(zip(model.terms, model.split(self.at.parameters)[0].tolist(), strict=True))

    @property
    def variances(self) -> dict[str, float]:
        model = self.at.model
        variances = model.split(self.at.parameters)[1]
        variances = np.where(variances > 2 * _ZERO_VARIANCE, variances, 0)
        return dict(zip(model.effects.names, variances.tolist(), strict=True))

    @property
    def lapses(self) -> Floats:
        return self.at.model.split(self.at.parameters)[2]

    @property
    def singular(self) -> bool:
        return 0 in self.variances.values()

    @cached_property
    def covariance_rx(self) -> Floats:
        """Of the fixed effects, taking the other parameters as known."""
        count = len(self.at.model.terms)
        return _inverse(self.at.information[:count, :count])

    @cached_property
    @_one_thread
    def covariance(self) -> Floats:
        """Of the fixed effects, from the Hessian of all parameters that are off their bounds."""
        at, count = self.at, len(self.at.model.terms)
        low, high = _bounds(at.model)
        free = (at.parameters > low + _ZERO_VARIANCE) & (at.parameters < high)
        free[:count] = True
        steps = 1e-4 * np.eye(len(free))[free]
        changes = [at.gradient - at.moved_to(at.parameters + step).gradient for step in steps]
        hessian = np.array(changes)[:, free] / 1e-4
        hessian = (hessian + hessian.T) / 2
        if np.linalg.eigvalsh(hessian)[0] <= 0:  # lme4 falls back on RX too
            return self.covariance_rx
        return _inverse(hessian)[:count, :count]


def _inverse(information: Floats) -> Floats:
    """A direction with no information gets a huge variance."""
    values, vectors = np.linalg.eigh(information)
    return np.asarray(vectors / values.clip(1e-12) @ vectors.T)


def _bounds(model: Model) -> tuple[Floats, Floats]:
    counts = len(model.terms), len(model.effects.names), model.lapsing.shape[1]
    return (
        np.repeat([-_LARGEST_EFFECT, _ZERO_VARIANCE, 0], counts),
        np.repeat([_LARGEST_EFFECT, _LARGEST_VARIANCE, LARGEST_LAPSE], counts),
    )


@_one_thread
def fit(model: Model, near: Fit | None = None, lapse: float = 0.01) -> Fit:
    """Fit a model, from scratch or from `near` a fit of the same terms, holding what that holds.

    Any lapse rates start at `lapse`.
    """
    if near is None:
        variances = np.full(len(model.effects.names), _START_VARIANCE)
        start, modes = [_rough_effects(model), variances], np.zeros(len(model.effects.term))
    else:
        start, modes = near.at.model.split(near.at.parameters)[:2], near.at.modes
    parameters = np.concatenate([*start, np.full(model.lapsing.shape[1], lapse)])
    held = [] if near is None else near.held
    return _climb(Likelihood(model, parameters, modes), held)


@_one_thread
def restrict(full: Fit, values: Mapping[str, float]) -> Fit:
    """Refit with some fixed effects held at these values."""
    at, covariance = full.at, full.covariance_rx
    held = [at.model.terms.index(term) for term in values]
    wanted = np.array(list(values.values()))
    # The other effects make up for the held ones, which matters most at ceiling.
    shift = np.linalg.lstsq(covariance[np.ix_(held, held)], wanted - at.parameters[held])[0]
    start = at.parameters.copy()
    start[: len(covariance)] += covariance[:, held] @ shift
    start[held] = wanted
    return _climb(at.moved_to(start.clip(*_bounds(at.model))), held)


def _rough_effects(model: Model) -> Floats:
    """A few steps of logistic regression with no random effects."""
    x, fixed = model.x, np.zeros(len(model.terms))
    for _ in range(4):
        p = expit(x @ fixed)
        information = x.T * (model.trials * p * (1 - p)) @ x
        fixed += np.linalg.solve(information, (model.correct - model.trials * p) @ x)
    return fixed


def _climb(at: Likelihood, held: list[int]) -> Fit:
    """Newton steps within the bounds, each shortened until it climbs."""
    low, high = _bounds(at.model)
    free = ~np.isin(np.arange(len(low)), held)
    secants: list[tuple[Floats, Floats]] = []
    for _ in range(_MOST_STEPS):
        curvature = _corrected(at.information, secants[-_REMEMBERED_STEPS:])[np.ix_(free, free)]
        room = (low - at.parameters)[free], (high - at.parameters)[free]
        step = np.zeros(len(free))
        step[free] = _bounded_step(curvature, at.gradient[free], *room)
        promise = float(step @ at.gradient)
        if promise < _TOLERANCE:
            break
        step *= min(1, _LONGEST_STEP / np.abs(step).max())
        tries = (at.moved_to((at.parameters + step / 3**n).clip(low, high)) for n in range(8))
        if better := next((there for there in tries if there.value > at.value), None):
            secants.append((better.parameters - at.parameters, at.gradient - better.gradient))
            at = better
        elif secants:
            secants.clear()
        else:
            break
    return Fit(at, held, converged=promise < _STALLED_TOLERANCE)


def _corrected(information: Floats, secants: list[tuple[Floats, Floats]]) -> Floats:
    """BFGS updates bring the approximate curvature into line with the last steps."""
    curvature = information + 1e-9 * np.eye(len(information))
    for step, change in secants:
        expected = curvature @ step
        if step @ change > 0.05 * (step @ expected) > 0:
            curvature = curvature + np.outer(change, change) / (step @ change)
            curvature -= np.outer(expected, expected) / (step @ expected)
    return curvature


def _bounded_step(curvature: Floats, gradient: Floats, low: Floats, high: Floats) -> Floats:
    """The top of the quadratic within a box, as a least-squares problem."""
    scale = np.sqrt(np.abs(curvature.diagonal()))
    values, vectors = np.linalg.eigh(curvature / np.outer(scale, scale))
    roots = np.sqrt(values.clip(1e-10))
    target = (gradient / scale) @ vectors / roots
    solution = lsq_linear((vectors * roots).T, target, (low * scale, high * scale), "bvls")
    return np.asarray(solution.x / scale)
