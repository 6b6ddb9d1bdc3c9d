"""A report as a reader meets it: plain text."""

import html
import re

import luckreport


def words(page):
    return html.unescape(re.sub(r"\s+", " ", re.sub(r"<style.*?</style>|<[^>]*>", "", page, flags=re.S)))


def report(scenario):
    return words(luckreport.analyse(scenario).html())


def findings(scenario):
    return report(scenario).split("Findings", 1)[1].split("Overview", 1)[0]
