"""Small fictional statutes, as the parser gives them."""

from datetime import date

from scaleqa_dagster.home.tables import arrow_table
from scaleqa_dagster.legislation.models import Amendment, AmendmentTag, Enactment, Section
from scaleqa_dagster.retrieval.statute_book.book import StatuteBook
from scaleqa_dagster.retrieval.statute_book.compiling import StatuteFile, compile_book
from scaleqa_dagster.retrieval.statute_book.mentions import Mention
from scaleqa_dagster.retrieval.statute_book.models import HeldSection

HEADINGS = {"83": "No flight at night without a permit"}


def act(title, number, year, sections, amendments=(), **fields):
    """`sections` has a text or a Section by number."""
    own = [
        text if isinstance(text, Section) else Section(number=n, text=text) for n, text in sections.items()
    ]
    known = {"edition": "as enacted", "certified": date(year, 6, 1) if year else None} | fields
    return Enactment(
        title=title, cited_as=title, number=number, year=year, sections=own, amendments=amendments, **known
    )


def amendment(section, action, statute, target, number=None, year=None, new=None, **fields):
    fields["new_section"] = new and Section(number=target, heading=HEADINGS.get(target), text=new)
    named = {"statute": statute, "statute_number": number, "statute_year": year}
    return Amendment(section=section, action=action, target=target, passage="", **named, **fields)


def tagged(number, text, *acts):
    tags = [AmendmentTag(written="", number=act, year=year) for act, year in acts]
    return Section(number=number, text=text, tags=tags)


def book_of(*acts, mentions=()):
    laws, sections = compile_book(StatuteFile(f"k{n}", f"{n}.pdf", True, each) for n, each in enumerate(acts))
    return StatuteBook(laws, arrow_table(HeldSection, sections), arrow_table(Mention, list(mentions)))


KITES = "Kite Flying Ordinance"
KITES_AMENDED = act(
    "Kite Flying (Amendment) Act",
    41,
    2022,
    {
        "1": "This Act may be cited as the Kite Flying (Amendment) Act, No. 41 of 2022.",
        "2": "Section 54A is hereby amended by the repeal of subsection (2) of that section.",
        "4": "Section 83 is hereby repealed and the following section is substituted therefor:-\n"
        "“83. (1) No kite shall be flown at night.\n(2) A kite may be seized.”.",
        "5": "The following new sections are hereby inserted:-\n“84. A kite shall have a tail.\n"
        "85. A tail shall be red.”.",
    },
    [
        amendment("2", "amends", KITES, "54A"),
        amendment(
            "4",
            "replaces",
            KITES,
            "83",
            new="(1) No kite shall be flown at night.\n(2) A kite may be seized.",
        ),
        amendment("5", "inserts", KITES, "84", new="A kite shall have a tail."),
        amendment("5", "inserts", KITES, "85", new="A tail shall be red."),
    ],
)
KITES_PRINTED = act(
    KITES,
    17,
    1929,
    {
        "4": "A kite is a frame with a string.",
        "54A": "(1) A string shall be of cotton.\n(2) A string may be waxed.",
        "83": "A kite may be flown at any hour.",
    },
)
FERRIES_1982 = act("Ferries Act", 17, 1982, {"5": "A ferry shall have oars."})
FERRIES_2007 = act(
    "Ferries Act",
    7,
    2007,
    {"5": "A ferry shall have an engine.", "9": "The Ferries Act, No. 17 of 1982 is hereby repealed."},
    [amendment("9", "repeals", "Ferries Act", None, 17, 1982)],
)
