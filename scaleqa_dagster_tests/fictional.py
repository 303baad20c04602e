"""Two fictional judgments with what the sample lacks: a PDF's pages, and text that looks like markup."""

import textwrap

from scaleqa_dagster_tests.pdfs import write_pdf

PDF, MARKUP = "lighthouse.pdf", "<img src=x> 'beacon' නඩු.txt"
SCRIPT = "<script>document.title='hacked'</script>"
QUESTION = "Can a public authority withdraw a pension that it promised in writing without a hearing?"
HOLDING = (
    "I hold that a pension promised in writing by a public authority cannot be withdrawn without a hearing."
)
ARGUMENT = (
    "Counsel submitted that a public authority can withdraw a pension promised in writing without a hearing."
)
CAPTION = """IN THE SUPREME COURT OF THE DEMOCRATIC SOCIALIST REPUBLIC OF SRI LANKA
SC Appeal No. {}/2023
Decided on: 05.06.2024

"""


def write_judgments(folder):
    def page(topic, *sentences):
        filler = [
            f"The log of the {topic} for day {day} records that the wind rose {day} knots."
            for day in range(2, 32)
        ]
        return textwrap.fill(" ".join([*filler, *sentences]), 90)

    authority = (
        "The rule is that of Thoduwawa v. Harbour Master [1987] 1 Sri L.R. 955, which remains in force."
    )
    pages = [CAPTION.format(990) + page("tower"), page("jetty", ARGUMENT, authority), page("reef", HOLDING)]
    write_pdf(folder / PDF, *pages[:2], f"{pages[2]}\nThe appeal is allowed.")
    (folder / MARKUP).write_text(
        f"{CAPTION.format(991)}This fictional appeal is of a beacon whose keeper wrote {SCRIPT} in its log. "
        "I hold that the keeper of a beacon may be dismissed for writing </textarea><img src=x> in its log. "
        "The appeal is dismissed.",
        encoding="utf-8",
    )
