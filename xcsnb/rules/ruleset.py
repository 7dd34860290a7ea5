"""A set of rules, with all that its predictions need."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from xcsnb.compiled.bits import pack, unpack
from xcsnb.rules import files, listing, voting
from xcsnb.rules.conditions import Conditions
from xcsnb.rules.matching import add_votes
from xcsnb.rules.payoff import REWARD
from xcsnb.rules.reasons import groundless, reasons
from xcsnb.rules.schema import Schema
from xcsnb.rules.voting import payoff_votes as payoff_votes
from xcsnb.rules.wording import conditions_in_words

_UNMATCHED = ("nearest", "majority")
_PRINTED_RULES = 30


@dataclass(frozen=True, eq=False, repr=False)
class RuleSet:
    """Rules, how they vote, and the answer for a row that none of them matches.

    Attributes
    ----------
    conditions : the IF parts.
    classes : the labels.
    action : for each rule, the place in `classes` of the class that it speaks about.
    stats : named numbers, one a rule, such as `fitness`, `numerosity` or `support`.
    prior : each class's share before any rule has spoken. It also breaks ties.
    vote : "payoff" scores a class by the `fitness`-weighted mean `prediction` of its matching
        rules. "log_odds" adds their `weight` to the log of the prior, and any `also_CLASS` of
        theirs to that class's. "sum" adds up their `weight`.
    unmatched : "nearest" lets the rules that come closest to the row vote; "majority" answers
        with the prior.
    class_weight : None, or a factor for each class. `predict` multiplies `predict_proba`'s shares
        by it before it takes the largest.
    reading : None, or how the training file was read, as plain values that the rule file keeps.
    """

    conditions: Conditions
    classes: np.ndarray
    action: np.ndarray
    stats: Mapping[str, np.ndarray]
    prior: np.ndarray
    vote: str = field(default="payoff", kw_only=True)
    unmatched: str = field(default="nearest", kw_only=True)
    class_weight: np.ndarray | None = field(default=None, kw_only=True)
    reading: Mapping[str, Any] | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        object.__setattr__(self, "action", np.array(self.action, np.int64))
        object.__setattr__(self, "stats", {k: np.asarray(v) for k, v in self.stats.items()})
        voting.check_vote(self.vote, self.stats, self.classes)
        if self.unmatched not in _UNMATCHED:
            raise ValueError(f"unmatched must be one of {list(_UNMATCHED)}, not {self.unmatched!r}")
        for name, values in {"action": self.action, **self.stats}.items():
            if values.shape != (len(self),):
                raise ValueError(f"{name} must have one value for each of the {len(self)} rules")
        if ((self.action < 0) | (self.action >= len(self.classes))).any():
            raise ValueError("a rule names a class that is not among the classes")
        for name in ("prior",) if self.class_weight is None else ("prior", "class_weight"):
            shares = np.asarray(getattr(self, name), np.float64)
            usable = (shares >= 0).all() and 0 < shares.sum() < np.inf
            if shares.shape != (len(self.classes),) or not usable:
                raise ValueError(f"{name} must hold a share for each class")
            object.__setattr__(self, name, shares)

    def __len__(self) -> int:
        return len(self.conditions)

    @property
    def schema(self) -> Schema:
        return self.conditions.schema

    @property
    def denies(self) -> np.ndarray:
        """For each rule: is it evidence against its class?"""
        if self.vote == "payoff":
            return self.stats["prediction"] < REWARD / 2
        return self.stats["weight"] < 0

    @property
    def other_points(self) -> np.ndarray:
        """Rules × classes: the points that a rule gives to classes other than its own."""
        return voting.other_points(self.vote, self.stats, self.classes)

    # Choosing rules

    def take(self, which: Any) -> "RuleSet":
        """The rules that a mask, a slice or a list of places picks, in that order."""
        places = np.atleast_1d(np.arange(len(self))[which])
        stats = {name: values[places] for name, values in self.stats.items()}
        conditions = self.conditions.take(places)
        return replace(self, conditions=conditions, action=self.action[places], stats=stats)

    def prune(self, query: str | None = None, *, top: int | None = None) -> "RuleSet":
        """Keep the rules that pass a query on `to_frame()`'s numbers, then the first `top`.

        For example, `rules.prune("support >= 10 and precision > 0.9", top=20)`.
        """
        if top is not None and top < 0:
            raise ValueError(f"top must be at least 0, not {top}")
        numbers = self._numbers()
        try:
            kept = numbers.query(query) if query else numbers
        except (NameError, SyntaxError) as error:
            raise ValueError(f"{error}; a query can use {list(numbers.columns)}") from None
        return self.take(kept.index[:top].to_numpy(np.int64))

    def rounded(self, X: Any) -> "RuleSet":
        """Rules that match the same rows of X with the shortest bounds. New rows may differ."""
        return replace(self, conditions=self.conditions.rounded(X))

    def with_support(self, X: Any, y: Any) -> "RuleSet":
        """The same rules, with their support and precision counted on these rows."""
        matrix = self.conditions.encode(X)
        codes = pd.Index(self.classes).get_indexer(np.asarray(y))
        if len(codes) != len(matrix):
            raise ValueError(f"X has {len(matrix)} rows but y has {len(codes)} labels")
        support, in_class = np.zeros((2, len(self)), np.int64)
        for rows, signatures in self.conditions.blocks(matrix):
            members = pack(codes[rows] == np.arange(len(self.classes))[:, None])
            support += np.bitwise_count(signatures).sum(axis=1, dtype=np.int64)
            in_class += np.bitwise_count(signatures & members[self.action]).sum(1, dtype=np.int64)
        return replace(self, stats={**self.stats, "support": support, "in_class": in_class})

    # Applying them

    def signatures(self, X: Any) -> np.ndarray:
        """Rules × rows: does the rule match the row?"""
        return self.conditions.signatures(X)

    def matched(self, X: Any) -> np.ndarray:
        """For each row: does any rule match it?"""
        blocks = self.conditions.blocks(self.conditions.encode(X))
        return np.concatenate([_any_rule(signatures, rows) for rows, signatures in blocks])

    def unmeasured(self, X: Any) -> list[list[str]]:
        """For each row, the columns that some rule tests and that have no value in it."""
        gaps = np.isnan(self.conditions.encode(X)) & self.conditions.tested().any(axis=0)
        names = np.array(self.schema.names, object)
        return [names[row].tolist() for row in gaps]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Rows × classes: the classes' scores as shares, which `class_weight` does not move."""
        matrix, votes = self.conditions.encode(X), voting.votes(self.vote, self.stats)
        totals, others = np.zeros((len(matrix), len(self.classes), 2)), self.other_points
        rule, place = np.nonzero(others)  # each votes as a rule of its own would
        more_votes = voting.votes("log_odds", {"weight": others[rule, place]})
        for rows, voters in self._voters(matrix):
            add_votes(voters, self.action, votes, totals[rows])
            add_votes(voters[rule], place.copy(), more_votes, totals[rows])
        return voting.shares(self.vote, self.prior, totals[..., 0], totals[..., 1])

    def predict(self, X: Any) -> np.ndarray:
        return self.classes[self._decide(self.predict_proba(X))]

    def _decide(self, shares: np.ndarray) -> np.ndarray:
        return (shares if self.class_weight is None else shares * self.class_weight).argmax(axis=-1)

    def explain(self, X: Any, top: int | None = None) -> pd.DataFrame:
        """The rules that voted on each row: up to `top` that agree, and `top` that do not.

        Those that agree with the answer come first, and on each side the weightiest. `row` and
        `rule` are places in X and in this set. `if` leaves out the tests of columns that have no
        value in the row, and `unmeasured` names those; a rule with no other test comes last.
        `matches` is False for the nearest rules of an unmatched row. A row that the prior alone
        answered has no line.
        """
        matrix, answers = self.conditions.encode(X), self._decide(self.predict_proba(X))
        weights, others = np.abs(self.stats[voting.VOTE_NEEDS[self.vote][-1]]), self.other_points
        parts = []
        for rows, voters in self._voters(matrix):
            rule, row = np.nonzero(unpack(voters, rows.stop - rows.start))
            last, row = groundless(self.conditions, matrix[rows])[rule, row], row + rows.start
            also = others[rule, answers[row]]
            agrees = ((self.action[rule] == answers[row]) != self.denies[rule]) | (also > 0)
            influence = np.where(also > 0, also, weights[rule])
            order = np.lexsort((rule, -influence, also > 0, last, ~agrees, row))
            part = pd.DataFrame({"row": row, "rule": rule, "agrees": agrees}).iloc[order]
            parts.append(part if top is None else part.groupby(["row", "agrees"]).head(top))
        lines = pd.concat(parts, ignore_index=True)
        rule, row = lines["rule"].to_numpy(), lines["row"].to_numpy()
        lines.insert(1, "answer", self.classes[answers[row]])
        lines["matches"] = self.matched(X)[row]
        lines = lines.join(reasons(self.conditions, matrix, rule, row))
        then = np.array(self._conclusions(), object)[rule]
        also = others[rule, answers[row]] > 0
        then[also] += [f", and also {label}" for label in self.classes[answers[row[also]]]]
        lines.insert(lines.shape[1] - 1, "then", then)
        return lines

    def _voters(self, matrix: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        """Signatures by block, in which an unmatched row is given to its nearest rules."""
        # A rule that has met no row, or that only rules out one of many classes, is no guide.
        useful = ~self.denies | (len(self.classes) == 2)
        guides = np.flatnonzero(useful & (self.stats.get("support", 1) > 0))
        for rows, signatures in self.conditions.blocks(matrix):
            lost = ~_any_rule(signatures, rows)
            if self.unmatched == "nearest" and lost.any() and len(guides):
                nearest = np.zeros((len(guides), len(lost)), bool)
                nearest[:, lost] = self.conditions.take(guides).nearest(matrix[rows][lost])
                signatures[guides] |= pack(nearest)
            yield rows, signatures

    # Reading and keeping them

    def to_frame(self, *, exact: bool = False) -> pd.DataFrame:
        """A row a rule: `if` and `then` in words, `support`, `precision` and the other numbers.

        With `exact`, a long bound is not shortened to the decimals that its column had in training.
        """
        words = {"if": conditions_in_words(self.conditions, exact), "then": self._conclusions()}
        return pd.DataFrame(words, dtype=str).join(self._numbers()).rename_axis("rule")

    def to_text(self, *, exact: bool = False) -> str:
        """Every rule on a line of its own."""
        rules = self.to_frame(exact=exact).to_dict("records")
        return "\n".join(listing.rule_line(rule, self.vote) for rule in rules)

    @property
    def starting_score(self) -> pd.Series:
        """For a vote by log-odds, each class's points before any rule has spoken."""
        return listing.as_points(self.classes, self.prior)

    def notes(self) -> list[str]:
        """The sentences that a person needs, beside the rules, to reach their answers by hand."""
        ask_nearest = self.unmatched == "nearest" and len(self) > 0
        silence = np.zeros((1, len(self.classes)))
        shares = voting.shares(self.vote, self.prior, silence, silence)[0]
        default = self.classes[self._decide(shares)]
        return [
            *listing.matching_notes(self.conditions),
            *listing.scoring_notes(self.vote, self.classes, self.prior, self.class_weight),
            *[listing.ALSO_NOTE] * bool(self.other_points.any()),
            f"If no rule matches: {'ask the nearest rules' if ask_nearest else default}",
        ]

    def __str__(self) -> str:
        shown = self.take(slice(_PRINTED_RULES))
        lines = [shown.to_text() or "No rules."]
        if more := len(self) - len(shown):
            lines.append(f"… and {listing.plural(more, 'more rule')}: see to_text()")
        return "\n".join([*lines, *shown.notes()])

    def __repr__(self) -> str:
        sizes = {"rule": len(self), "column": len(self.schema), "class": len(self.classes)}
        return f"<RuleSet: {', '.join(listing.plural(n, noun) for noun, n in sizes.items())}>"

    def _conclusions(self) -> list[str]:
        return listing.conclusions(self.classes, self.action, self.denies)

    def _numbers(self) -> pd.DataFrame:
        numbers = pd.DataFrame(dict(self.stats), index=pd.RangeIndex(len(self)))
        if "in_class" in numbers and "support" in numbers:
            support, in_class = numbers.pop("support"), numbers.pop("in_class")
            numbers.insert(0, "precision", in_class.mask(self.denies, support - in_class) / support)
            numbers.insert(0, "support", support)
        if self.vote == "log_odds" and len(self.classes) == 2:
            numbers["weight"] = numbers["weight"].abs()  # a denial reads as the other class
        return numbers

    def to_dict(self) -> dict[str, Any]:
        """What `save` writes, as plain values."""
        return files.to_document({part.name: getattr(self, part.name) for part in fields(self)})

    @staticmethod
    def from_dict(document: Any) -> "RuleSet":
        files.check_version(document)
        with files.naming_the_damage():
            return RuleSet(**files.to_fields(document))

    def save(self, path: str | PathLike[str]) -> None:
        """Write the rules as JSON. An earlier file is replaced only by a complete one."""
        files.write(self.to_dict(), path)

    @staticmethod
    def load(path: str | PathLike[str]) -> "RuleSet":
        try:
            return RuleSet.from_dict(files.read(path))
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None


def _any_rule(signatures: np.ndarray, rows: slice) -> np.ndarray:
    return unpack(np.bitwise_or.reduce(signatures, axis=0), rows.stop - rows.start)
