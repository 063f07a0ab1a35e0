"""Prints a model's figures, for `train`, `evaluate` and `distil`."""

from ..core.text import printable
from ..models.evaluation import Evaluation, ScoreFigures


def headline(result: Evaluation | ScoreFigures) -> str:
    if isinstance(result, ScoreFigures):
        return f"cosine {result.cosine:.3f}, mean error {result.mean_error:.3f}"
    return (
        f"accuracy {result.accuracy:.1f}, macro-F1 {result.macro_f1:.1f}, "
        f"macro-recall {result.macro_recall:.1f}, calibration error {result.calibration_error:.3f}"
    )


def report(result: Evaluation | ScoreFigures) -> str:
    lines = [f"{result.posts:,} posts, {result.unscored:,} unscored", headline(result)]
    if isinstance(result, ScoreFigures):
        return "\n".join(lines)
    if result.negative_share_error is not None:
        lines.append(f"the negative share is off by {result.negative_share_error:.1f} points")
    lines += ["", _row("", "posts", "precision", "recall", "F1")]
    for name, of in result.classes.items():
        lines.append(_row(name, of.posts, *(f"{x:.1f}" for x in (of.precision, of.recall, of.f1))))
    lines += ["", _row("true \\ given", *result.classes, "unscored")]
    lines += [_row(name, *given.values()) for name, given in result.confusion.items()]
    if result.gains:
        lines += ["", _row("macro-F1 gain", "posts", "overall", "on those")]
        for kind, gain in result.gains.items():
            lines.append(
                _row(kind, gain.posts, f"{gain.overall:+.1f}", f"{gain.where_present:+.1f}")
            )
    return "\n".join(lines)


def _row(name: str, *cells: object) -> str:
    return printable(f"{name:<14}" + "".join(f" {cell:>10}" for cell in cells))
