from scaleqa_dagster_tests.text.examples import caption, paragraphs

RUN_ON = (
    "IN THE SUPREME COURT OF THE DEMOCRATIC SOCIALIST REPUBLIC OF SRI LANKA SC Appeal 9/2099 "
    "Nimal Fictional, No. 4, Main Street. Appellant Vs. Sunil Madeup, No. 5, Main Street. Respondent "
    "BEFORE : A. Fictional, J. B. Imaginary, J. COUNSEL : C. Sample for the Appellant "
    "ARGUED ON : 01.02.2099 DECIDED ON : 3rd March 2099 A. Fictional, J. "
)
PROSE = "This is an appeal from an order made by the court below on a claim to a strip of land."


def test_a_caption_without_line_breaks_is_parted_from_the_opinion(read_text):
    text = read_text(RUN_ON + PROSE)
    assert caption(text).endswith("\nDECIDED ON : 3rd March 2099")
    assert paragraphs(text) == ["A. Fictional, J.", PROSE]
