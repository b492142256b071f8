"""What can be switched and tuned. The defaults are the paper's, where it gives them."""

from typing import Annotated

from msgspec import Meta

from midashi.systems.base import Parameters

_Score = Annotated[float, Meta(ge=-100, le=0)]


class RepeatParameters(Parameters, frozen=True):
    threshold: Annotated[_Score, Meta(description="Blocks are alike from this score up")] = -5.0
    gap: Annotated[_Score, Meta(description="Penalty for a line that one block lacks")] = -15.0

    # Table 4.
    size: Annotated[_Score, Meta(description="Penalty for another font size")] = -24.55
    emphasis: Annotated[_Score, Meta(description="Penalty for emphasis on one side")] = -19.29
    link: Annotated[_Score, Meta(description="Penalty for a link on one side")] = -5.13
    classes: Annotated[_Score, Meta(description="Penalty for another class")] = -9.64
    color: Annotated[_Score, Meta(description="Penalty for another colour")] = -11.25
    background: Annotated[_Score, Meta(description="Penalty for another background")] = -12.85
    symbol: Annotated[_Score, Meta(description="Penalty for another leading symbol")] = -20.17
    number: Annotated[_Score, Meta(description="Penalty for another leading number")] = -29.41

    # The three improvements.
    separators: Annotated[bool, Meta(description="Find repeats between separators (§4.1)")] = True
    one_line_blocks: Annotated[bool, Meta(description="Allow blocks of one heading (§4.2)")] = True
    collapse: Annotated[bool, Meta(description="Ignore the counts of inner repeats (§4.3)")] = True

    breadth: Annotated[
        int, Meta(ge=1, le=40, description="Try every order where this many labels or fewer remain")
    ] = 12


IMPROVEMENTS = ("separators", "one_line_blocks", "collapse")
