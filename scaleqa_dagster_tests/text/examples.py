"""A fictional judgment, and ways to look at clean text."""

from scaleqa_dagster.text.models import JudgmentText, Span

CAPTION = """\
IN THE SUPREME COURT OF THE DEMOCRATIC SOCIALIST REPUBLIC OF SRI LANKA
SC Appeal No. 901/2099
Fictional Tea Traders Ltd,
No. 1, Example Road, Colombo 7.
APPELLANT
Before : A. Fictional, J.
B. Imaginary, J.
Counsel : C. Invented with D. Madeup for the Appellant
Decided on : 04.11.2099"""

PAGES = [
    CAPTION
    + """
A. Fictional, J.
The appellant leased a warehouse from the respondent and fell into arrears of
rent. The District Court ordered ejectment.""",
    """\
The rule was stated long ago in Nagalingam v. de Mel^1^ and it has been followed
ever since, so that a tenant who remains in occupation after the notice has""",
    """\
expired cannot be heard to deny the title of the landlord who let him into it.
The appeal is dismissed.
JUDGE OF THE SUPREME COURT
B. Imaginary, J.
I agree.
JUDGE OF THE SUPREME COURT""",
]
FOOTNOTE = "78 NLR 231."
ACROSS_PAGES = (
    "The rule was stated long ago in Nagalingam v. de Mel and it has been followed ever since, so that a "
    "tenant who remains in occupation after the notice has expired cannot be heard to deny the title of the "
    "landlord who let him into it."
)


def as_pdftotext(page_label="{}", page_break="\f"):
    feet = ["", f"1\n\n{FOOTNOTE}\n\n", ""]
    return "".join(
        f"SC Appeal 901/2099\n\n{page.replace('^', '')}\n\n{foot}{page_label.format(number)}\n\n{page_break}"
        for number, (page, foot) in enumerate(zip(PAGES, feet, strict=True), 1)
    )


def body_only(text):
    return JudgmentText(text=text, body=Span(start=0, end=len(text)))


def body(text):
    return text.text[text.body.start : text.body.end]


def paragraphs(text):
    return body(text).split("\n\n")


def caption(text):
    return text.text[: text.body.start].strip()
