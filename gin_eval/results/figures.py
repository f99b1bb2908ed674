"""A number as results.json keeps it."""

from typing import Annotated

from pydantic import AfterValidator


def rounded(value: float) -> float:
    """To nine significant digits, so that machines and SciPy releases agree.

    Exact p-values often lie on a rounding tie, where an error in the last bit would tip them.
    Rounding to twelve digits first removes that error.
    """
    return float(f"{float(f'{value:.12g}'):.9g}") + 0.0


Figure = Annotated[float, AfterValidator(rounded)]
