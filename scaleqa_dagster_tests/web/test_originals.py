"""What reading finds in a file reaches status and the site, and what a file hides does not."""

from fastapi.testclient import TestClient

from scaleqa_dagster.api import Library
from scaleqa_dagster.web.app import create_app
from scaleqa_dagster_tests.commands import folder_of
from scaleqa_dagster_tests.pdfs import write_pdf
from scaleqa_dagster_tests.text.formats.test_redactions import fill, layers, text

CUT_SHORT = "Aluthwala v. Ranthilake\n\nFor the appellant.—The wharf was let.\n\nCur. adv. vult.\n"
WEB_PAGE = "<p>This fictional appeal is of a beacon. It is dismissed.</p><script>alert(1)</script>"


def test_hidden_words_stay_in_the_file_and_what_is_amiss_is_said(scaleqa, tmp_path):
    folder = folder_of(tmp_path / "judgments", [])
    write_pdf(folder / "boxed.pdf", layers(text, fill()))
    for name, content in {"cut.txt": CUT_SHORT, "saved.html": WEB_PAGE, "photo.jpg": ""}.items():
        (folder / name).write_text(content, encoding="utf-8")

    said = scaleqa("run", "--source", folder, "--until", "search_index").out

    assert "cut.txt stops before its judgment" in said and "photo.jpg is not a PDF" in said
    site = TestClient(create_app(Library(scaleqa.root)), "http://127.0.0.1")
    page, original = site.get("/judgments/boxed.pdf").text, site.get("/judgments/boxed.pdf/original")
    assert "[REDACTED]" in page and "Childname" not in page and "/original" not in page
    assert original.status_code == 403 and "blacked out" in original.text
    assert site.get("/api/search?q=Childname&mode=lexical").json()["results"] == []
    (found,) = site.get("/api/search?q=wharf&mode=lexical").json()["results"]
    assert found["cautions"] == ["This copy stops before its judgment."]
    assert site.get("/judgments/saved.html/original").headers["content-type"] == "application/octet-stream"
