"""The likelihood of a logistic mixed model by Laplace's method, as in lme4, and its gradient.

P(correct) = guess + (1 - guess) (1 - lapse) logistic(X beta + Z b). With no guesses and no lapses
this is glmer's binomial model. The parameters are beta, the variances of b, and the lapses.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import LinAlgError

from penup.analysis.statistics.random_effects import Precision, RandomEffects
from penup.stimuli.trajectory import Floats

_LARGEST_LOG_ODDS = 30.0
_MODE_TOLERANCE = 1e-14
_MOST_STEPS = 60


@dataclass(frozen=True, eq=False)
class Model:
    """Rows of binomial counts. `lapsing` has a column for each lapse rate, marking its rows."""

    correct: Floats
    trials: Floats
    terms: list[str]
    x: Floats
    effects: RandomEffects
    lapsing: Floats
    guess: float = 0.0

    @property
    def is_plain_logit(self) -> bool:
        return not (self.guess or self.lapsing.size)

    def split(self, parameters: Floats) -> list[Floats]:
        """Fixed effects, variances and lapses."""
        return np.split(parameters, np.cumsum([len(self.terms), len(self.effects.names)]))


class _Rows:
    """Each row's log likelihood and its derivatives, by log-odds unless named otherwise."""

    def __init__(self, model: Model, log_odds: Floats, lapse: Floats) -> None:
        self.model, self.lapse = model, lapse
        against = np.exp(-log_odds.clip(-_LARGEST_LOG_ODDS, _LARGEST_LOG_ODDS))
        self.read = 1 / (1 + against)
        unread, span = against * self.read, (1 - model.guess) * (1 - lapse)
        right = model.guess + span * self.read
        wrong = (1 - model.guess) * lapse + span * unread
        self.loglik = float(
            model.correct @ np.log(right) + (model.trials - model.correct) @ np.log(wrong)
        )
        self.variance, self.skew = right * wrong, wrong - right
        self.slope = span * self.read * unread
        gain = self.slope / self.variance
        self.residual = model.correct * wrong - (model.trials - model.correct) * right
        self.score = self.residual * gain
        self.weight = model.trials * self.slope * gain
        self._bend = unread - self.read
        self._gain_change = self._bend - self.skew * gain

    @property
    def curvature(self) -> Floats:
        """The observed information. `weight` is the expected one."""
        return self.weight - self.score * self._gain_change

    @property
    def weight_change(self) -> Floats:
        return self.weight * (self._bend + self._gain_change)

    def by_lapse(self) -> tuple[Floats, Floats, Floats, Floats]:
        """How the log likelihood, score, weight and equivalent log-odds change with the lapse."""
        accuracy = -(1 - self.model.guess) * self.read
        log_slope = -1 / (1 - self.lapse)
        log_gain = log_slope - self.skew * accuracy / self.variance
        log_odds = accuracy / self.slope
        score = self.score * log_gain - self.weight * log_odds
        return self.score * log_odds, score, self.weight * (log_slope + log_gain), log_odds


class Likelihood:
    """The marginal likelihood at one point. The search for b's `modes` begins at `start`."""

    def __init__(self, model: Model, parameters: Floats, start: Floats) -> None:
        self.model, self.parameters = model, parameters
        fixed, variances, lapses = model.split(parameters)
        self._variances = variances[model.effects.term]
        self._offset, self._lapse = model.x @ fixed, model.lapsing @ lapses
        self.modes, self._rows, self._observed = self._find_modes(start)
        # As in lme4, the volume comes from the expected information, which is never singular.
        self._expected = self._observed if model.is_plain_logit else self._fisher(self._rows)
        volume = self._expected.log_determinant + np.log(self._variances).sum()
        self.value = float(self._penalised(self._rows, self.modes) - volume / 2)

    def _at(self, modes: Floats) -> _Rows:
        return _Rows(self.model, self._offset + self.model.effects.z @ modes, self._lapse)

    def _penalised(self, rows: _Rows, modes: Floats) -> float:
        return rows.loglik - float(modes @ (modes / self._variances)) / 2

    def _fisher(self, rows: _Rows) -> Precision:
        return Precision(self.model.effects, rows.weight, self._variances)

    def _find_modes(self, modes: Floats) -> tuple[Floats, _Rows, Precision]:
        """Newton's method, with steps halved until they climb."""
        effects, rows = self.model.effects, self._at(modes)
        for _ in range(_MOST_STEPS):
            try:
                precision = Precision(effects, rows.curvature, self._variances)
            except LinAlgError:  # guesses and lapses bend the likelihood the wrong way in places
                precision = self._fisher(rows)
            slope = effects.zt @ rows.score - modes / self._variances
            step = precision.solve(slope)
            if slope @ step < _MODE_TOLERANCE * len(modes):
                break
            height = self._penalised(rows, modes) - 1e-9
            while self._penalised(rows := self._at(modes + step), modes + step) < height:
                step /= 2
            modes = modes + step
        return modes, rows, precision

    @cached_property
    def scaled_modes(self) -> Floats:
        """The modes over their variances, in a form that stays exact as a variance vanishes."""
        return np.asarray(self.model.effects.zt @ self._rows.score)

    @cached_property
    def gradient(self) -> Floats:
        """Exact, with the modes' own movement found by one adjoint solve."""
        model, rows, effects = self.model, self._rows, self.model.effects
        own, leverage = self._expected.posterior_variances()
        through_weights = -leverage * rows.weight_change / 2
        adjoint = self._observed.solve(effects.zt @ through_weights)
        row_adjoint = effects.z @ adjoint
        fixed = (rows.score + through_weights - rows.curvature * row_adjoint) @ model.x
        shrinkage = (1 - own / self._variances) / 2
        variances = (
            self.scaled_modes**2 / 2 + (adjoint * self.scaled_modes - shrinkage) / self._variances
        )
        loglik, score, weight, _ = rows.by_lapse()
        lapses = (loglik + row_adjoint * score - leverage * weight / 2) @ model.lapsing
        return np.concatenate([fixed, np.bincount(effects.term, variances), lapses])

    @cached_property
    def information(self) -> Floats:
        """The average information (Gilmour, Thompson and Cullis 1995), which guides the search.

        Its part for the fixed effects is exactly lme4's RX'RX.
        """
        model, effects = self.model, self.model.effects
        of_term = effects.term[:, None] == np.arange(len(effects.names))
        spread = effects.z @ (of_term * self.scaled_modes[:, None]) / np.sqrt(2)
        lapsing = model.lapsing * self._rows.by_lapse()[3][:, None]
        columns = np.hstack([model.x, spread, lapsing])
        weighted = columns * self._rows.weight[:, None]
        absorbed = effects.zt @ weighted
        information = columns.T @ weighted - absorbed.T @ self._expected.solve(absorbed)
        sizes = model.x.shape[1], spread.shape[1], lapsing.shape[1]
        is_variance = np.repeat([False, True, False], sizes)
        return np.where(is_variance[:, None] == is_variance, information, 0)

    def moved_to(self, parameters: Floats) -> "Likelihood":
        """The likelihood nearby, starting from these modes, shrunk where their variance shrinks."""
        variances = self.model.split(parameters)[1][self.model.effects.term]
        start = self.modes * np.minimum(1, np.sqrt(variances / self._variances))
        return Likelihood(self.model, parameters, start)
