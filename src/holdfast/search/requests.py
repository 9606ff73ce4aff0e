"""What a search asks for, and what it answers."""

from holdfast.model.errors import Notice
from holdfast.model.hits import Filters, Hit, Mode, RetrievalMode
from holdfast.model.limits import QUERY_BYTES, size_text
from holdfast.model.shape import Shape
from holdfast.search.weights import Weights

ABSTAINED = Notice("ABSTAINED", "nothing is relevant enough; --no-abstain returns the nearest anyway")
_FILTERED_OUT = Notice("FILTERED_OUT", "no document or record passes the filters; check their spelling")
_SHORTENED = Notice("QUERY_SHORTENED", f"the query is past {size_text(QUERY_BYTES)}; its most telling words were used")


class Search(Shape):
    """With several texts, a hit for any of them counts, and the first leads. Records about `package` come first."""

    texts: list[str]
    top_k: int = 5
    mode: Mode = "auto"
    abstain: bool = True
    filters: Filters = Filters()
    explain: bool = False
    weights: Weights = Weights()
    package: str | None = None


class Answer(Shape):
    """`matched` counts the relevant hits before the cut to `top_k`. `filtered_out` is when no document passes.

    `evidence` is the best passage's, which must reach `search.strictness`. A search that may not abstain has none.
    """

    hits: list[Hit]
    matched: int
    retrieval_mode: RetrievalMode
    abstained: bool
    filtered_out: bool
    shortened: bool
    evidence: float | None

    def notices(self) -> list[Notice]:
        """The warnings for a caller whose whole result this is."""
        facts = {_FILTERED_OUT: self.filtered_out, _SHORTENED: self.shortened, ABSTAINED: self.abstained}
        return [notice for notice, applies in facts.items() if applies]
