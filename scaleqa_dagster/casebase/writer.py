"""Records, cases and hybrid questions as a language model writes them."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import semchunk

from scaleqa_dagster.casebase import prompts
from scaleqa_dagster.casebase.grounding import ground
from scaleqa_dagster.casebase.hybrid import Pair
from scaleqa_dagster.casebase.models import Case, HybridQuestion, WrittenRecord
from scaleqa_dagster.casebase.prompts import Unanswered, estimate_tokens
from scaleqa_dagster.casebase.wording import locate, ngram_containment
from scaleqa_dagster.law.models import CaseRecord
from scaleqa_dagster.settings import Llm
from scaleqa_dagster.text.models import JudgmentText

if TYPE_CHECKING:
    from scaleqa_dagster.casebase.language_model import LanguageModel

FRAME_TOKENS = 900  # The task, the schema and the summary so far.
SUMMARY_CHARACTERS = 1200
USUAL_REPLY_TOKENS = {"record": 500, "case": 120}
CASE_FRAME_TOKENS = 450
MOST_COPIED = 0.5
SHORTEST_QUESTION_WORDS = 4


class Writer:
    """Writes for one judgment. An item that the model fails on keeps its extractive form, and the reason."""

    def __init__(self, model: "LanguageModel") -> None:
        self._model = model
        self.lasting = True  # False if asking again may mend a failure.

    def record(self, record: CaseRecord, text: JudgmentText) -> WrittenRecord:
        """Have the model write the record, part by part, each with the summary of those before."""
        replies: list[prompts.RecordReply] = []
        parts = semchunk.chunk(text.text, _part_tokens(self._model.settings), estimate_tokens, memoize=False)
        for number, part in enumerate(parts, start=1):
            so_far = replies[-1].summary[:SUMMARY_CHARACTERS] if replies else None
            data = {"part": f"{number} of {len(parts)}", "summary_so_far": so_far, "text": part}
            try:
                replies.append(self._model.ask(prompts.RECORD, data, prompts.RecordReply))
            except Unanswered as failure:
                # A summary that missed a part could tell the opposite of what the court held.
                return WrittenRecord(**dict(record), problem=f"part {data['part']}: {self._note(failure)}")
        return ground(record, text, replies, self._model.name)

    def cases(self, cases: Sequence[Case], record: CaseRecord) -> list[Case]:
        """Have the model write each case's question, answer and entities."""
        context = {
            "case": record.title,
            "summary": (record.summary or "")[: SUMMARY_CHARACTERS // 2],
            "statutes": [statute.title for statute in record.statutes[:10]],
            "outcome": record.outcome,
        }
        return list(self._model.each(lambda case: self._case(case, context), cases))

    def _case(self, case: Case, context: object) -> Case:
        try:
            reply = self._model.ask(
                prompts.CASE, {"judgment": context, "snippet": case.snippet}, prompts.CaseReply
            )
            _require_text(reply)
        except Unanswered as failure:
            return case.model_copy(update={"problem": self._note(failure)})
        entities = [entity for entity in dict.fromkeys(reply.entities) if locate(entity, case.snippet)]
        changes = {"entities": entities or case.entities, "generator": self._model.name}
        return case.model_copy(update=dict(reply) | changes)

    def _note(self, failure: Unanswered) -> str:
        self.lasting &= failure.lasting
        return str(failure)


def write_question(model: "LanguageModel", pair: Pair) -> HybridQuestion:
    """Have the model write a question that needs both snippets. An unfit one gets its `problem`."""
    snippets = [pair.first.snippet, pair.second.snippet]
    question = pair.question("", None, model.name)
    try:
        data = {"shared_laws": question.shared_laws, "snippets": snippets}
        reply = model.ask(prompts.HYBRID, data, prompts.QuestionReply)
        _require_text(reply)
        question = pair.question(" ".join(reply.question.split()), " ".join(reply.answer.split()), model.name)
        if any(ngram_containment(question.query, snippet) > MOST_COPIED for snippet in snippets):
            raise Unanswered("the question copies a snippet")
        for snippet in snippets:
            alone = model.ask(
                prompts.ALONE, {"question": question.query, "snippet": snippet}, prompts.AloneReply
            )
            if alone.complete_answer == "yes":
                raise Unanswered("one snippet answers the question alone")
    except Unanswered as failure:
        return question.model_copy(update={"problem": str(failure)})
    return question


def estimate_judgment(characters: int, chunks: int, settings: Llm) -> int:
    """Estimate a judgment's cost in tokens. It is sent twice: for the record and for the cases."""
    tokens = characters // 4
    parts = characters // prompts.BYTES_PER_TOKEN // _part_tokens(settings) + 1
    record = tokens + parts * (FRAME_TOKENS // 2 + USUAL_REPLY_TOKENS["record"])
    return record + tokens + chunks * (CASE_FRAME_TOKENS // 2 + USUAL_REPLY_TOKENS["case"])


def estimate_question(pair: Pair) -> int:
    """Estimate a question's cost in tokens. Both snippets are sent to write it, and to check it."""
    return len(pair.first.snippet + pair.second.snippet) // 2 + CASE_FRAME_TOKENS + USUAL_REPLY_TOKENS["case"]


def _part_tokens(settings: Llm) -> int:
    return settings.context_tokens - settings.reply_tokens - FRAME_TOKENS


def _require_text(reply: prompts.QuestionReply) -> None:
    if len(re.findall(r"\w+", reply.question)) < SHORTEST_QUESTION_WORDS or not reply.answer.strip():
        raise Unanswered("the reply had no question or no answer")
