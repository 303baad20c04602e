import csv
import io
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scaleqa_dagster.errors import UserError
from scaleqa_dagster.sources.details import read_details
from scaleqa_dagster.sources.models import Details

HEADER = "file,case number,date,title\n"
ROW = '2020/a.pdf,SC 1/2019,03/04/2020,"Café, Ltd v. D’Silva"\n'
EXPECTED = {
    "2020/a.pdf": Details(case_number="SC 1/2019", decided=date(2020, 4, 3), title="Café, Ltd v. D’Silva")
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("details") / "judgments.csv"

    def read(text, encoding="utf-8"):
        path.write_bytes(text.encode(encoding))
        return read_details(path)

    return read


def column(*dates, heading="date"):
    return f"file;{heading}\n" + "".join(f"{number}.pdf;{value}\n" for number, value in enumerate(dates))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(read, encoding):
    assert read(HEADER + ROW, encoding) == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        (HEADER + ROW).replace("\n", "\r\n"),
        (HEADER + ROW).replace("\n", "\r"),
        "sep=;\nFile;Case No.;Date;Title\n2020\\a.pdf;SC 1/2019;3.4.2020;Café, Ltd v. D’Silva",
        "TITLE\tNotes\tDate of Judgement\tFile_Name\tCase #\n"
        "Café, Ltd v. D’Silva\tx\t3-Apr-20\t 2020/a.pdf \tSC 1/2019",
        f"File\nOur judgments, 2020,,\n\n{HEADER},,,\n{ROW}\n{HEADER}{ROW},1 file,,\n---",
        f'file,"Case\nnumber",Date (dd/mm/yyyy),Tittle\n{ROW}',
        'file, case number, date, title\n2020/a.pdf, SC 1/2019, 2020-04-03, "Café, Ltd v. D’Silva" \n',
    ],
)
def test_layouts(read, text):
    assert read(text) == EXPECTED


@pytest.mark.parametrize("text", ["file\na.pdf", HEADER + "a.pdf", HEADER + "a.pdf,N/A,-,"])
def test_only_the_file_is_needed(read, text):
    assert read(text) == {"a.pdf": Details()}


@pytest.mark.parametrize(
    "value",
    [
        *("04/11/2010", "4-11-10", "04. 11. 2010", "2010/11/04", "2010-11-04T00:00:00Z", "20101104", "40486"),
        *("4/11/2010 0:00", "4th November, 2010", "Nov 4, 2010", "Thursday, 4 November 2010", "04-Nov-10"),
    ],
)
def test_date_spellings(read, value):
    assert read(column(value))["0.pdf"].decided == date(2010, 11, 4)


@pytest.mark.parametrize(
    "text", [column("11/4/2010", "3/25/2011"), column("11/4/2010", heading="Date (MM/DD/YYYY)")]
)
def test_month_first_evidence_holds_for_the_whole_file(read, text):
    assert read(text)["0.pdf"].decided == date(2010, 11, 4)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (column("25/3/2011", "3/25/2011"), "line 3: '3/25/2011' has the month first.*line 2.*year-month-day"),
        (column("04.11.2010", "3/25/2011"), "has the month first"),
        (column("31/02/2020"), "line 2: '31/02/2020' is not a whole date"),
        (column("March 2020"), "not a whole date"),
        (column("2020"), "not a whole date"),
        ("a.pdf,SC 1/2019\n", "no header row with 'file'"),
        ("file,date,Date\n", "two columns"),
        ("file,title\na.pdf,Mill, Ltd\n", "line 2: more cells than headings"),
        ('file,title\na.pdf,"Mill\nb.pdf,Other\n', "line 2: a double quote"),
        ("file,title\na.pdf,One\na.pdf,Two\n", "line 3: 'a.pdf' is listed again"),
    ],
)
def test_doubt_is_an_error_that_names_the_place(read, text, message):
    with pytest.raises(UserError, match=rf"judgments\.csv.*{message}"):
        read(text)


@settings(derandomize=True, deadline=None, database=None)
@given(
    words=st.lists(
        st.sampled_from(["Silva", "Café", "D’Mel,", '"Star"', "a;b", "–", "§5", "Müller"]), min_size=2
    ),
    decided=st.dates(date(1900, 1, 1), date(2026, 1, 1)),
    separator=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_what_a_spreadsheet_writes_is_read_back(read, words, decided, separator, encoding):
    text, title = io.StringIO(), " ".join(words)
    csv.writer(text, delimiter=separator).writerows(
        [["Title", "File", "Date"], [title, "a.pdf", f"{decided:%d/%m/%Y}"]]
    )
    assert read(text.getvalue(), encoding) == {"a.pdf": Details(decided=decided, title=title)}


def test_sinhala_and_tamil_are_kept(read):
    assert read("file,title\nතීන්දුව.pdf,தீர்ப்பு\n") == {"තීන්දුව.pdf": Details(title="தீர்ப்பு")}
