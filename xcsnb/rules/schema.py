"""What a table's columns are, and how a table becomes the matrix that kernels read."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types as dtypes

Value = str | int | float | bool
_MOST_DIGITS = 15  # that a float is sure to keep


@dataclass(frozen=True)
class Column:
    """One column as the training rows showed it. It is numeric if `categories` is None."""

    name: str
    categories: tuple[Value, ...] | None = None
    low: float = 0.0
    high: float = 0.0
    decimals: int | None = None  # how finely the values were recorded, where that shows
    two_valued: bool = False
    ordered: bool = False  # the categories are consecutive levels of a scale
    has_gaps: bool = field(default=False, compare=False)

    @property
    def is_numeric(self) -> bool:
        return self.categories is None


@dataclass(frozen=True)
class Schema:
    """A table's columns. A `named` schema finds them by name, any other by position."""

    columns: tuple[Column, ...]
    named: bool = True

    @classmethod
    def infer(
        cls, X: Any, categorical: Collection[int] = (), *, keep_levels: bool = False
    ) -> "Schema":
        """Describe X. Text, booleans and the columns at the given positions are categories.

        With `keep_levels`, an ordered Categorical keeps the levels that no row has.
        """
        names = column_names(X)
        columns = (
            _describe(name, values, j in categorical, keep_levels)
            for j, (name, values) in enumerate(zip(names, _split(X), strict=True))
        )
        return cls(tuple(columns), has_names(X))

    def __len__(self) -> int:
        return len(self.columns)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @cached_property
    def category_starts(self) -> np.ndarray:
        """Where each column's categories begin in the list of all categories, and its end."""
        return np.cumsum([0, *(len(column.categories or ()) for column in self.columns)])

    def category_slice(self, column: int) -> slice:
        return slice(self.category_starts[column], self.category_starts[column + 1])

    def absent(self, X: Any) -> list[str]:
        """The columns that X should have by name, and lacks."""
        present = set(column_names(X)) if self.named and has_names(X) else set(self.names)
        return [name for name in self.names if name not in present]

    def encode(self, X: Any) -> np.ndarray:
        """X as floats: NaN where missing, a category as its place, an unseen one as -1."""
        if absent := self.absent(X):
            raise ValueError(f"the table lacks columns that were there in training: {absent}")
        if self.named and isinstance(X, pd.DataFrame):
            places = {str(label): place for place, label in enumerate(X.columns)}
            if list(places) != self.names and all(name in places for name in self.names):
                X = X.iloc[:, [places[name] for name in self.names]]
        parts = _split(X)
        if len(parts) != len(self):
            raise ValueError(f"X has {len(parts)} columns, but training had {len(self)}")
        matrix = np.empty((len(parts[0]), len(parts)))
        for j, (column, values) in enumerate(zip(self.columns, parts, strict=True)):
            if column.categories is None:
                matrix[:, j] = _numbers(column.name, values)
            else:
                matrix[:, j] = _codes(column.categories, values)
        return matrix


def plain(value: Any) -> Value:
    """A category or label as JSON can hold it: anything exotic becomes its text."""
    value = value.item() if isinstance(value, np.number | np.bool_ | np.str_) else value
    return value if isinstance(value, Value) else str(value)


def column_names(X: Any) -> list[str]:
    if not has_names(X):
        return [f"x{j}" for j in range(_as_table(X).shape[1])]
    names = [str(label) for label in X.columns]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"column names must differ, but these repeat: {repeated}")
    return names


def has_names(X: Any) -> bool:
    """Any labels are names, years too, but not the 0, 1, 2… that pandas gives by default."""
    return isinstance(X, pd.DataFrame) and list(X.columns) != list(range(X.shape[1]))


def _as_table(X: Any) -> Any:
    table = X if isinstance(X, pd.DataFrame) else np.asarray(X)
    if table.ndim != 2:
        raise ValueError(f"X must be a table of rows and columns, but its shape is {table.shape}")
    if 0 in table.shape:
        raise ValueError(f"X has no {'rows' if len(table) == 0 else 'columns'}")
    return table


def _split(X: Any) -> list[Any]:
    table = _as_table(X)
    if isinstance(table, pd.DataFrame):
        return [values for _, values in table.items()]
    return list(table.T)


def _describe(name: str, values: Any, categorical: bool, keep_levels: bool) -> Column:
    if dtypes.is_object_dtype(values.dtype):
        if dtypes.infer_dtype(values) in ("integer", "floating", "mixed-integer-float", "decimal"):
            values = _numbers(name, values)
    elif values.dtype.kind in "mMc":
        raise ValueError(f"column {name!r} holds {values.dtype}: give numbers or categories")
    if categorical or dtypes.is_bool_dtype(values.dtype) or not dtypes.is_numeric_dtype(values):
        if dtypes.is_numeric_dtype(values):
            _numbers(name, values)
        return _describe_categories(name, pd.Categorical(values), keep_levels)
    numbers = _numbers(name, values)
    gaps = np.isnan(numbers)
    distinct = np.unique(numbers[~gaps])
    if len(distinct) == 0:
        return Column(name, has_gaps=True)
    low, high = float(distinct[0]), float(distinct[-1])
    if not np.isfinite(high - low):
        raise ValueError(f"column {name!r} spans more than a float can hold: rescale it")
    two_valued = len(distinct) == 2
    return Column(
        name, None, low, high, decimals_of(distinct), two_valued, has_gaps=bool(gaps.any())
    )


def _describe_categories(name: str, values: pd.Categorical, keep_levels: bool) -> Column:
    kept = np.unique(values.codes[values.codes >= 0])
    if values.ordered and keep_levels:
        kept = np.arange(len(values.categories))
    # A range over a scale with a level left out would seem to include that level.
    ordered = bool(values.ordered and (np.diff(kept) == 1).all())
    categories = tuple(dict.fromkeys(map(plain, values.categories[kept])))
    return Column(name, categories, ordered=ordered, has_gaps=bool(values.isna().any()))


def decimals_of(values: np.ndarray, least: int = 0) -> int | None:
    """The fewest decimals that can write all these numbers, if they are few enough to tell."""
    largest, few = float(np.abs(values).max()), values[:: len(values) // 4 + 1].tolist()
    for decimals in range(least, _MOST_DIGITS):
        if largest >= 10.0 ** (_MOST_DIGITS - decimals):
            break
        if all(round(x, decimals) == x for x in few) and (values.round(decimals) == values).all():
            return decimals
    return None


def _numbers(name: str, values: Any) -> np.ndarray:
    if values.dtype.kind in "mMc":
        raise ValueError(f"column {name!r} should hold real numbers, not {values.dtype}")
    try:
        if isinstance(values.dtype, np.dtype) and values.dtype.kind in "biuf":
            numbers = np.asarray(values, dtype=np.float64)
        else:
            numbers = pd.Series(values, dtype=object).to_numpy(np.float64, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise ValueError(f"column {name!r} should hold numbers: {error}") from None
    if np.isinf(numbers).any():
        row = np.isinf(numbers).argmax()
        raise ValueError(f"column {name!r} has an infinite value, first at row position {row}")
    return numbers


def _codes(categories: tuple[Value, ...], values: Any) -> np.ndarray:
    # A file may hold as text what was trained on as a number, or the reverse.
    places: dict[Value, int] = {str(category): code for code, category in enumerate(categories)}
    places |= {category: code for code, category in enumerate(categories)}
    if isinstance(values.dtype, pd.CategoricalDtype):  # factorized already
        positions, seen = values.array.codes, values.dtype.categories
    else:
        positions, seen = pd.factorize(values)
    codes = [places.get(value, places.get(str(value), -1)) for value in map(plain, seen.tolist())]
    return np.array([*codes, np.nan])[positions]
