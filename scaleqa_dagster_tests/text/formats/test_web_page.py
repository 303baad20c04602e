from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from scaleqa_dagster.errors import DocumentError
from scaleqa_dagster_tests.sites import Sites
from scaleqa_dagster_tests.text.examples import ACROSS_PAGES, CAPTION, PAGES, caption, paragraphs

HEAD = (
    "<head><title>A site</title><style>.gone {display: none} @media print {p {display: none}}</style></head>"
)


@pytest.mark.parametrize(
    "note",
    [
        '<div id="ftn1"><p><a href="#_ftnref1" name="_ftn1">[1]</a> 78 NLR 231.</p></div>',
        '<ol><li id="_ftn1"><p>78 NLR 231. <a href="#_ftnref1">↩</a></p></li></ol>',
    ],
)
def test_a_judgment_without_the_site_around_it(read_file, note):
    page = (
        f"{HEAD}<header>The Law Site</header><nav>Home</nav><main><p>{CAPTION.replace(chr(10), '<br>')}</p>"
        "<h2>A. Fictional, J.</h2><p>The rule in <i>Naga</i>lingam v.\n de&nbsp;Mel"
        '<a href="#_ftn1" name="_ftnref1"><sup>[1]</sup></a> applies.'
        f'<ol start="4"><li><p>It is so.</p><li>The appeal is dismissed.</ol>{note}</main>'
        "<footer>All rights reserved</footer>"
    )
    text = read_file("a.html", page)
    assert caption(text) == CAPTION
    assert paragraphs(text) == [
        "A. Fictional, J.",
        "The rule in Nagalingam v. de Mel applies.",
        "4. It is so.",
        "5. The appeal is dismissed.",
    ]
    [footnote] = text.footnotes
    assert text.text[footnote.start :] == "78 NLR 231." and text.text[: footnote.anchor].endswith("de Mel")


@pytest.mark.parametrize(
    ("middle", "shown"),
    [
        ("<script>not</script><!-- not --><template>not</template><noscript>not</noscript>", ""),
        ('<span hidden>not</span><b class="gone"><i>not</i></b><del>not</del>', ""),
        ('<span style="DISPLAY : None !important">not</span><b style="visibility:hidden">not</b>', ""),
        ('<s>not</s><strike>not</strike><b style="text-decoration: red LINE-THROUGH">not</b>', ""),
        ('<span style="font-size:0px">not</span><b style="opacity: 0.0">not</b>', ""),
        ('<span style="background:black">not</span>', "[REDACTED] "),
        ('<span style="background-color:#111;color:rgb(0, 0, 0)">not</span>', "[REDACTED] "),
        ('<span style="background:black;color:white">now</span>', "now "),
        ('<span style="background:yellow;font-size:0.8em;opacity:0.9">now</span>', "now "),
        ("<font>" * 3000 + "now", "now "),
        ('<title/><script src="a.js" /><style/>now', "now "),
        ("&#xfdd1;7&#xfdd2;", "7 "),
    ],
    ids=range(12),
)
def test_only_what_a_browser_shows_is_read(read_file, middle, shown):
    assert read_file("a.htm", f"{HEAD}<p>It is {middle} so.</p>").text == f"It is {shown}so."


@pytest.mark.parametrize("form", ["<pre>{}</pre>", "<p>{}</p>"])
@pytest.mark.parametrize("line_end", ["<br>", "</p><p>"])
def test_printed_lines_are_joined_again(read_file, form, line_end):
    lines = "\n".join(PAGES).replace("^1^", "")
    assert (
        ACROSS_PAGES
        in read_file("a.html", form.format(lines if "pre" in form else lines.replace("\n", line_end))).text
    )


def test_a_label_stays_beside_its_value_in_a_table(read_file):
    page = "<table><tr><td>Before<td>:<td><p>A. Fictional, J.<p>B. Imaginary, J."
    page += "<tr><th>Decided on :<td>04.11.2099</table>"
    text = read_file("a.html", page + "It is dismissed.")
    assert caption(text) == "Before : A. Fictional, J.\nB. Imaginary, J.\nDecided on : 04.11.2099"


def test_nothing_is_fetched(read_file):
    with Sites() as sites:
        url = sites.court.url
        page = f'<link rel="stylesheet" href="{url}/a.css"><style>@import "{url}/b.css";</style>'
        page += f'<img src="{url}/c">So.'
        assert read_file("a.html", page).text == "So."
        assert sites.court.requests == []


@pytest.mark.parametrize(
    ("content", "limits", "reason"),
    [
        ("<html><script>go()</script></html>", {}, "no text"),
        (bytes(300), {}, "not text"),
        ("<p>The appeal is dismissed.", {"characters": 10}, "limit of 10 characters"),
        ("<DIV>" * 5001 + "So.", {}, "nest over 5,000 deep"),
        ("</div></table>" * 5001 + "<div><td>" * 5001 + "So.", {}, "nest over 5,000 deep"),
        ("<table><tr><td>" * 5001 + "So.", {}, "nest over 5,000 deep"),
        (r"{\rtf1 So.}", {}, "Rich Text Format"),
    ],
    ids=["empty", "binary", "characters", "deep", "deep after stray end tags", "deep tables", "rich text"],
)
def test_a_bad_page_is_refused_with_its_cause(read_file, content, limits, reason):
    with pytest.raises(DocumentError, match=reason):
        read_file("a.html", content, **limits)


def test_what_a_cell_leaves_open_does_not_count_as_nesting(read_file):
    cells = ("<td>" + "<div>" * 100 + "So.") * 60
    assert read_file("a.html", f"<table><tr>{cells}</table>").text.count("So.") == 60


PIECES = (
    "<p>|</p>|<table><tr>|<td>|</table>|<ol>|<li>|<br>|<pre>|\t|\ufdd19\ufdd2|Before : |so it is. |1|<sup>"
)
PIECES += (
    "|<a href='#n'>1</a>|<p id='n'>|<style>|</style>|p{|<b style='color:;:'>|<b style>|<b hidden>secret</b>"
)


@settings(
    derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck), max_examples=300
)
@given(st.lists(st.sampled_from(PIECES.split("|")), max_size=25))
def test_any_markup_is_read_or_refused_and_hides_what_is_hidden(read_file, pieces):
    with suppress(DocumentError):
        text = read_file("a.html", "".join(pieces))
        assert "secret" not in text.text and not set(text.text) & set("\x01\x02\ufdd1\ufdd2")
