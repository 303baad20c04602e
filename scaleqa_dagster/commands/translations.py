"""What a Sinhala or Tamil query was searched as, as text for a terminal."""

import shutil
import textwrap
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scaleqa_dagster.retrieval.translation.models import Translation


def translation_lines(translation: "Translation | None") -> list[str]:
    """Give the English that was searched, on a line of its own so that it can be copied and edited."""
    if not (translation and (translation.terms or translation.model)):
        return []
    how = f"by {translation.model}" if translation.model else "word by word"
    heading = (
        f"Translated from {translation.language} {how}. To correct it, edit this and give it as the query:"
    )
    return [*textwrap.wrap(heading, shutil.get_terminal_size().columns), f"  {translation.searched}", ""]
