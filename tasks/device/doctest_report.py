"""Reads doctest's XML, which a crash may cut anywhere."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal, cast
from xml.etree.ElementTree import Element, ParseError, XMLPullParser


@dataclass(frozen=True)
class Case:
    suite: str
    name: str
    place: str


@dataclass(frozen=True)
class Verdict:
    case: Case
    status: Literal["passed", "failed", "skipped", "not run", "known"]
    message: str = ""
    seconds: float = 0


@dataclass
class Report:
    cases: list[Case] = field(default_factory=list)
    """Those that it lists, or that have started."""
    verdicts: list[Verdict] = field(default_factory=list)
    crashed: bool = False
    failures: int | None = None
    """doctest's own count."""
    is_whole: bool = False


def read_report(data: bytes) -> Report:
    report, suite = Report(), ""
    parser: XMLPullParser[Element] = XMLPullParser(["start", "end"])
    parser.feed(data)
    with suppress(ParseError):
        for event, element in cast(list[tuple[str, Element]], parser.read_events()):
            match event, element.tag:
                case "start", "TestSuite":
                    suite = element.get("name", "")
                case "start", "TestCase":
                    place = f"{element.get('filename')}:{element.get('line')}"
                    name = element.get("name", "")
                    report.cases.append(Case(element.get("testsuite", suite), name, place))
                case "end", "TestCase" if (
                    totals := element.find("OverallResultsAsserts")
                ) is not None:
                    report.verdicts.append(_verdict(report.cases[-1], element, totals))
                    report.crashed |= _has_crashed(element)
                case "end", "OverallResultsTestCases":
                    report.failures = int(element.get("failures", 0))
                case "end", "doctest":
                    report.is_whole = True
    return report


def _verdict(case: Case, element: Element, totals: Element) -> Verdict:
    thrown = [_text(exception) for exception in element.findall(".//Exception[@crash]")]
    said = [
        f"{part.get('filename')}:{part.get('line')}: {part.get('type')}: {_text(part)}"
        for part in element.iter()
        if part.tag in ("Expression", "Message")
    ]
    seems_fine = not thrown and totals.get("failures") == "0"
    passed = totals.get("test_case_success", str(seems_fine).lower()) == "true"  # Not in 2.4.6.
    passed &= not _has_crashed(element)
    message = "" if passed else "\n".join([*thrown, *said])
    return Verdict(
        case, "passed" if passed else "failed", message, float(totals.get("duration", 0))
    )


def _has_crashed(case: Element) -> bool:
    return case.find(".//Exception[@crash='true']") is not None


def _text(element: Element) -> str:
    return " | ".join(filter(None, (" ".join(text.split()) for text in element.itertext())))
