"""What a person's corrected text is a correction of."""

from pydantic import BaseModel

from scaleqa_dagster.casebase.duplicates import Signature
from scaleqa_dagster.home.people import correction_basis_file
from scaleqa_dagster.home.results import read_result
from scaleqa_dagster.home.store import Home


class CorrectionBasis(BaseModel, frozen=True):
    """The file and the text that a correction replaced, by which their other copies are known."""

    sha256: str
    signature: Signature | None  # None: the file could not be read.


def read_correction_basis(home: Home, key: str) -> CorrectionBasis | None:
    """Read what a judgment's correction replaced, if that was stored with it."""
    return read_result(correction_basis_file(home, key), CorrectionBasis)
