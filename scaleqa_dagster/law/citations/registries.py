"""The words from which the courts' registries build case numbers."""

from functools import lru_cache


def _by_spelling(table: str) -> dict[str, str]:
    """Reads `CODE=SPELLING=SPELLING CODE ...`: every code is a spelling of itself."""
    return {spelling: entry.split("=")[0] for entry in table.split() for spelling in entry.split("=")}


APPELLATE_COURTS = ("SC", "CA")
COURT_NAMES = {
    "SUPREMECOURT": "SC",
    "COURTOFAPPEAL": "CA",
    "HIGHCOURT": "HC",
    "COMMERCIALHIGHCOURT": "CHC",
    "DISTRICTCOURT": "DC",
    "MAGISTRATESCOURT": "MC",
    "MAGISTRATECOURT": "MC",
    "LABOURTRIBUNAL": "LT",
    "TAXAPPEALSCOMMISSION": "TAC",
}
COURTS = {"SC", "CA", "HC", "HCCA", "CHC", "DC", "MC", "LT", "TAC"}
# Series that only the Court of Appeal has, so that its registry often leaves out "CA".
COURT_OF_APPEAL_SERIES = {"HCC", "CPA", "RII", "WRIT", "BAIL", "PHC", "TAX"}
PROVINCES = {"WP", "CP", "SP", "NP", "EP", "NCP", "NWP", "UVA", "SAB"}
# In the order that they take in a canonical number.
SERIES = _by_spelling(
    """CHC HCCA HC HCC PHC APN CPA FR=FUNDAMENTALRIGHTS SPL=SPECIAL LA=LTA=LEAVETOAPPEAL TAB
    WRIT=WRT BAIL=BAL RII=RI=RESTITUTIO TAX REV=REVISION REF=REFERENCE SD=DETERMINATION RULE
    CONTEMPT=COC=CONTEMPTOFCOURT RTI BA=BAA
    ELECTION=ELECTIONPETITION=PRESIDENTIALELECTIONPETITION EXPULSION MISC EXT MCR TRF DCF HAB
    HCR HCRA HCB HCBA HCT HCA MCA ALT RA CIVIL IT VAT NBT OLD B BR APPEAL=APPEALS=APL"""
)
TOWNS = _by_spelling(
    """AKKARAIPATTU AMPARA ANURADHAPURA ATTANAGALLA AVISSAWELLA=AWISSAWELLA=AV BADULLA BALANGODA BALAPITIYA
    BANDARAWELA BATTICALOA CHAVAKACHCHERI CHILAW=CHILLAW
    COLOMBO=COL DAMBULLA ELPITIYA EMBILIPITIYA FORT GALLE
    GAMPAHA=GPH GAMPOLA GANGODAWILA HAMBANTOTA=HAMBANTHOTA HATTON HOMAGAMA HORANA JAFFNA KADUWELA KALMUNAI
    KALUTARA=KALUTHARA=KAL KANDY=KAN KEGALLE=KEGALLA=KAG KEKIRAWA KESBEWA KILINOCHCHI KULIYAPITIYA
    KURUNEGALA=KUR MAHARA MALIGAKANDA MANNAR MARAWILA MATALE MATARA=MATHARA MATUGAMA MAWANELLA MINUWANGODA
    MONARAGALA=MONERAGALA MORATUWA MOUNTLAVINIA=MTLAVINIA=MT MULLAITIVU NAWALAPITIYA NEGOMBO=NEG NUGEGODA
    NUWARAELIYA PANADURA POLONNARUWA PUGODA PUTTALAM RATNAPURA=RATHNAPURA=RAT TANGALLE TELDENIYA
    TRINCOMALEE VAVUNIYA WARAKAPOLA WATTALA WELISARA"""
)
_FILLERS = "NO NOS NUMBER CASE APPLICATION APPLICATIONS APPLN APP OF PROVINCIAL HOLDEN HOLDENIN HOLDENAT"
_CODES = (
    {code: code for code in COURTS | PROVINCES}
    | COURT_NAMES
    | SERIES
    | TOWNS
    | dict.fromkeys(_FILLERS.split(), "")
)
_LONGEST = max(map(len, _CODES))


@lru_cache(maxsize=4096)
def split_registry_words(letters: str) -> tuple[str, ...] | None:
    """Cuts "SCHCCALANO" into SC, HCCA, LA and NO; None if the letters are not all registry words."""
    if not letters:
        return ()
    for length in range(min(len(letters), _LONGEST), 0, -1):
        if letters[:length] in _CODES and (rest := split_registry_words(letters[length:])) is not None:
            return (letters[:length], *rest)
    return None


def canonical_code(spelling: str) -> str:
    """The canonical code for a registry word; empty for a filler such as "No"."""
    return _CODES[spelling]
