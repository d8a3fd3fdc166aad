"""Crossed, uncorrelated random effects, and the linear algebra that their structure allows.

The effects' precision matrix is Z'WZ plus a diagonal. The largest grouping's part of it is block
diagonal, so it is eliminated block by block, and only the rest is handled as a dense matrix.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse

from penup.stimuli.trajectory import Floats


@dataclass(frozen=True, eq=False)
class Grouping:
    """Each row's group, counted from 0, and the terms whose effects vary between the groups."""

    name: str
    codes: NDArray[np.intp]
    terms: Mapping[str, Floats]

    @property
    def groups(self) -> int:
        return int(self.codes.max()) + 1


def _rows(values: Floats, places: NDArray[np.intp], width: int) -> sparse.csr_array:
    """A sparse matrix with equally many entries in each row."""
    starts = np.arange(len(values) + 1) * values.shape[1]
    return sparse.csr_array((values.ravel(), places.ravel(), starts), (len(values), width))


class RandomEffects:
    """The design matrix `z`, with each effect's `term`, and the products that give Z'WZ.

    Z'WZ is stored flat in three parts: the blocks, the border and the dense corner.
    """

    def __init__(self, groupings: Sequence[Grouping]) -> None:
        ordered = sorted(groupings, key=lambda grouping: -grouping.groups * len(grouping.terms))
        self.names = [f"{g.name}|{name}" for g in groupings for name in g.terms]
        term: list[int] = []
        columns = []
        for g in ordered:
            columns.append(len(term) + g.codes[:, None] * len(g.terms) + np.arange(len(g.terms)))
            term += [self.names.index(f"{g.name}|{name}") for name in g.terms] * g.groups
        self.term = np.array(term)
        self.blocks, self.block_size = ordered[0].groups, len(ordered[0].terms)
        self.eliminated = self.blocks * self.block_size
        self.dense = len(term) - self.eliminated
        values = np.column_stack([column for g in ordered for column in g.terms.values()])
        self.z = _rows(values, np.hstack(columns), len(term))
        self.zt = self.z.T
        self.products = self._products(values, np.hstack(columns))

    def _products(self, values: Floats, places: NDArray[np.intp]) -> sparse.csr_array:
        size, eliminated, dense = self.block_size, self.eliminated, self.dense
        first, second = np.indices((values.shape[1],) * 2).reshape(2, -1)
        stored = (first < size) | (second >= size)  # the border has a mirror image
        first, second = first[stored], second[stored]
        in_blocks = second < size
        offset = np.where(in_blocks, second, eliminated * (size - 1) + places[:, second])
        flat = places[:, first] * np.where(in_blocks, size, dense) + offset
        width = eliminated * size + len(self.term) * dense
        return _rows(values[:, first] * values[:, second], flat, width)


class Precision:
    """Z'WZ + diag(1 / variances), factorised. Raises LinAlgError unless positive definite."""

    def __init__(self, effects: RandomEffects, weights: Floats, variances: Floats) -> None:
        self.effects = effects
        size, eliminated, dense = effects.block_size, effects.eliminated, effects.dense
        blocks, rest = np.split(weights @ effects.products, [eliminated * size])
        blocks = blocks.reshape(-1, size, size) + np.diag(1 / variances[:size])
        border, corner = np.split(rest.reshape(len(variances), dense), [eliminated])
        roots = np.linalg.cholesky(blocks)
        self._whiten = np.linalg.inv(roots)
        self._border = self._by_block(self._whiten, border)
        corner += np.diag(1 / variances[eliminated:]) - self._border.T @ self._border
        self._root = linalg.cholesky(corner, lower=True, check_finite=False)
        pivots = np.concatenate([roots.diagonal(axis1=1, axis2=2).ravel(), self._root.diagonal()])
        self.log_determinant = 2 * float(np.log(pivots).sum())

    @staticmethod
    def _by_block(blocks: Floats, right: Floats) -> Floats:
        columns = right.size // len(right)
        return (blocks @ right.reshape(*blocks.shape[:2], columns)).reshape(right.shape)

    def solve(self, right: Floats) -> Floats:
        top, bottom = np.split(right, [self.effects.eliminated])
        top = self._by_block(self._whiten, top)
        bottom = bottom - self._border.T @ top
        bottom = linalg.cho_solve((self._root, True), bottom, check_finite=False)
        top = self._by_block(self._whiten.mT, top - self._border @ bottom)
        return np.concatenate([top, bottom])

    def posterior_variances(self) -> tuple[Floats, Floats]:
        """Of each effect, and of each row's sum of effects."""
        effects = self.effects
        shape = (effects.blocks, effects.block_size, effects.dense)
        corner = linalg.cho_solve((self._root, True), np.eye(effects.dense), check_finite=False)
        regression = self._by_block(self._whiten.mT, self._border)
        border = -regression @ corner
        blocks = self._whiten.mT @ self._whiten
        blocks -= border.reshape(shape) @ regression.reshape(shape).mT
        own = np.concatenate([blocks.diagonal(axis1=1, axis2=2).ravel(), corner.diagonal()])
        flat = np.concatenate([blocks.ravel(), 2 * border.ravel(), corner.ravel()])
        return own, effects.products @ flat
