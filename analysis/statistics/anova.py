"""Type III repeated-measures and mixed ANOVAs, as afex gives them.

Each within effect is a set of orthonormal contrasts of a participant's cell means. Regressing them
on the groups, coded to sum to zero, and on the centred covariates gives the effect (the intercept)
and its interaction with each of those.
"""

from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import linalg, special
from typing_extensions import TypedDict

from penup.files.arrays import Floats

NO_VARIANCE = 1e-20
"""A sum of squares this small is rounding error."""


class Effect(TypedDict):
    """`df1`, `df2` and `p` are uncorrected. An effect that is the same in everyone has no `F`."""

    F: float | None
    df1: int
    df2: int
    p: float | None
    ss: float
    ss_error: float
    gg_epsilon: float | None
    p_gg: float | None
    mauchly_w: float | None
    mauchly_p: float | None
    partial_eta2: float | None
    generalized_eta2: float | None


class Anova(TypedDict):
    """Without `effects`, the `notes` say why there are none."""

    n: int
    dropped: list[str]
    effects: dict[str, Effect]
    notes: list[str]


def tested_effects(found: Anova | None) -> dict[str, Effect]:
    """Those that have an F."""
    effects = found["effects"] if found else {}
    return {name: effect for name, effect in effects.items() if effect["F"] is not None}


def anova(cells: pd.DataFrame, traits: pd.DataFrame | None = None) -> Anova:
    """The ANOVA of `cell_means`. A participant who lacks a cell or a trait is dropped, and named.

    `traits` has a row for each participant. Its text columns are groups, which are crossed with
    each other, and its numeric columns are covariates.
    """
    traits = (pd.DataFrame() if traits is None else traits).reindex(cells.index)
    complete = cells.notna().all(axis=1) & traits.notna().all(axis=1)
    means, traits = cells[complete].to_numpy(float), traits[complete]
    alike = [str(name) for name in traits if traits[name].nunique() == 1]
    result = Anova(
        n=len(means),
        dropped=cells.index[~complete].tolist(),
        effects={},
        notes=[f"Everyone has the same {name}, so it is left out." for name in alike],
    )
    between = _between_effects(traits.drop(columns=alike)) if len(means) > 1 else {}
    design = np.hstack([np.empty((len(means), 0)), *between.values()])
    if len(design) <= design.shape[1] or not between:
        result["notes"].append("Too few participants have every cell.")
    elif np.linalg.matrix_rank(design) < design.shape[1]:
        result["notes"].append(
            f"The effects of {' and '.join(traits.columns)} cannot be told apart: a combination "
            "of groups has no participant, or a covariate only repeats the others."
        )
    else:
        result["effects"] = _effects(means, cells.columns, between)
    return result


def _effects(
    means: Floats, cells: "pd.Index[str]", between: dict[str, Floats]
) -> dict[str, Effect]:
    design = np.hstack(list(between.values()))
    owners = np.repeat(list(between), [columns.shape[1] for columns in between.values()])
    projection = np.linalg.pinv(design)
    effects, all_error = {}, 0.0
    for factors, contrasts in _within_effects(cells):
        scores = means @ contrasts
        estimates = projection @ scores
        residuals = scores - design @ estimates
        all_error += (residuals**2).sum()
        for outer in between:
            own, rows = estimates[owners == outer], projection[owners == outer]
            ss = float((own * np.linalg.solve(rows @ rows.T, own)).sum())
            if name := ":".join(filter(None, (outer, *factors))):
                effects[name] = _test(
                    ss, len(own), residuals, len(design) - len(owners), len(cells)
                )
    for effect in effects.values():
        effect["generalized_eta2"] = _share(effect["ss"], all_error)
    return effects


def adjusted_mean(
    scores: "pd.Series[float]", traits: pd.DataFrame
) -> tuple[float, float, int] | None:
    """The mean that the ANOVA tests, its standard error and its df, where there are any.

    Each group weighs the same in it, and each covariate is held at its mean.
    """
    traits = traits.loc[scores.index]
    design = np.hstack(list(_between_effects(traits.loc[:, traits.nunique() > 1]).values()))
    df = len(design) - design.shape[1]
    if df < 1 or np.linalg.matrix_rank(design) < design.shape[1]:
        return None
    projection, values = np.linalg.pinv(design), scores.to_numpy(float)
    variance = ((values - design @ projection @ values) ** 2).sum() / df
    return projection[0] @ values, np.sqrt(variance * (projection[0] ** 2).sum()), df


def subsets(names: Iterable[str]) -> Iterator[tuple[str, ...]]:
    """The factors of each effect: none, then each alone, then each pair, and so on."""
    names = list(names)
    for count in range(len(names) + 1):
        yield from combinations(names, count)


def _between_effects(traits: pd.DataFrame) -> dict[str, Floats]:
    """Each effect's columns. The intercept's name is empty."""
    covariates = traits.select_dtypes("number")
    coded = {}
    for name in traits.columns.difference(covariates.columns, sort=False):
        codes, levels = traits[name].factorize()
        coded[name] = linalg.helmert(len(levels)).T[codes]
    effects = {
        ":".join(names): reduce(
            linalg.khatri_rao, (coded[name].T for name in names), np.ones((1, len(traits)))
        ).T
        for names in subsets(coded)
    }
    standard = (covariates - covariates.mean()) / covariates.std()
    return effects | {name: standard[[name]].to_numpy(float) for name in standard.columns}


def _within_effects(cells: "pd.Index[str]") -> Iterator[tuple[tuple[str, ...], Floats]]:
    """Each set of factors, the empty one first, with its contrasts as columns."""
    sizes = {str(name): cells.get_level_values(str(name)).nunique() for name in cells.names}
    for factors in subsets(name for name, size in sizes.items() if size > 1):
        contrasts = np.ones((1, 1))
        for name, size in sizes.items():
            part = linalg.helmert(size).T if name in factors else np.full((size, 1), size**-0.5)
            contrasts = np.kron(contrasts, part)
        yield factors, contrasts


def _share(ss: float, error: float) -> float | None:
    return ss / (ss + error) if ss + error > NO_VARIANCE else None


def _test(ss: float, between_df: int, residuals: Floats, error_df: int, cells: int) -> Effect:
    products = residuals.T @ residuals
    ss_error, within_df = float(products.trace()), len(products)
    df1, df2 = within_df * between_df, within_df * error_df
    f = p = epsilon = p_gg = mauchly_w = mauchly_p = None
    if ss_error > NO_VARIANCE:
        f = (ss / df1) / (ss_error / df2)
        p = float(special.fdtrc(df1, df2, f))
        if within_df > 1:
            epsilon = ss_error**2 / (within_df * (products**2).sum())
            p_gg = special.fdtrc(epsilon * df1, epsilon * df2, f)
            mauchly_w, mauchly_p = _mauchly(products, error_df, cells)
    return Effect(
        F=f,
        df1=df1,
        df2=df2,
        p=p,
        ss=ss,
        ss_error=ss_error,
        gg_epsilon=epsilon,
        p_gg=p_gg,
        mauchly_w=mauchly_w,
        mauchly_p=mauchly_p,
        partial_eta2=_share(ss, ss_error),
        generalized_eta2=None,
    )


def _mauchly(products: Floats, n: int, cells: int) -> tuple[float | None, float | None]:
    """Mauchly's test with Box's second-order term, which R computes from the number of cells."""
    k = len(products)
    if np.linalg.matrix_rank(products) < k:
        return None, None
    log_w = np.linalg.slogdet(products)[1] - k * np.log(products.trace() / k)
    rho = 1 - (2 * k**2 + k + 2) / (6 * k * n)
    second = (k + 2) * (k - 1) * (k - 2) * (2 * k**3 + 6 * k**2 + 3 * cells + 2)
    second_order = second / (288 * (n * k * rho) ** 2)
    df = k * (k + 1) / 2 - 1
    p, p_next = special.chdtrc([df, df + 4], max(0.0, -n * rho * log_w))
    return np.exp(log_w), p + second_order * (p_next - p)
