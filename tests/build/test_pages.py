"""The built book, in a browser."""

import json
import re
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import urldefrag, urlsplit

import pandas as pd
import pytest

import asrlib
from asrlib.files import paths
from studies.trigram_effects import consistency_effect

HTML = paths.book_root() / "_build" / "html"
PAGES = re.findall(r"(?:file|root): (\S+)", (paths.book_root() / "_toc.yml").read_text())

pytestmark = pytest.mark.skipif(not HTML.is_dir(), reason="needs the built book: run `make book`")


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_small_draws_its_charts_and_fits_a_phone(visit, name):
    path = HTML / f"{name}.html"
    assert path.stat().st_size < 1_500_000
    page = visit(path, width=390)
    assert page.locator(".asr-chart:has(.role-mark > *)").count() == path.read_text().count('class="asr-chart"')
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert all(svg.evaluate("svg => svg.width.baseVal.value") < 430 for svg in page.locator(".asr-chart > svg").all())
    if name.startswith("chapters/"):
        notebook = page.locator("a.btn-download-source-button").get_attribute("href")
        assert notebook.endswith(".ipynb")
        assert (path.parent / notebook).is_file()


@pytest.mark.parametrize("name", PAGES)
def test_every_link_within_the_book_leads_somewhere(name):
    path = HTML / f"{name}.html"
    links = [link for link in re.findall(r'<a [^>]*href="([^"]+)"', path.read_text()) if not urlsplit(link).scheme]
    assert links
    for file, anchor in map(urldefrag, links):
        target = path.parent / file if file else path
        assert target.is_file(), file
        assert not anchor or f'id="{anchor}"' in target.read_text(), f"{file}#{anchor}"


def test_the_menu_opens_at_phone_width(visit):
    page = visit(HTML / "chapters" / "findings.html", width=390)
    page.locator("button.primary-toggle:visible").first.click()
    page.locator("dialog[open] a", has_text="Glossary").click()
    page.wait_for_url("**/glossary.html")


def test_a_selector_changes_its_chart(visit):
    chart = visit(HTML / "chapters" / "results-gpt2.html").locator(".asr-chart").first
    before = chart.locator("svg").inner_html()
    chart.locator("select").select_option("third token")
    chart.page.wait_for_function(
        "([chart, before]) => chart.querySelector('svg').innerHTML != before", arg=[chart.element_handle(), before]
    )


def test_a_figures_data_downloads_as_csv(visit):
    page = visit(HTML / "chapters" / "models.html")
    with page.expect_download() as download:
        page.locator(".asr-csv").first.click()
    data = pd.read_csv(download.value.path())
    assert len(data) == page.locator(".asr-chart .mark-symbol.role-mark > path").count()
    effect = "consistency effect (bits)"
    assert (data[f"{effect}, low end of 95% interval"] < data[effect]).all()
    assert set(data["n"]) == {32, 128}
    assert not {"mean", "margin", "cycles"} & set(data)


def test_the_explorer_shows_the_chosen_run(visit):
    page = visit(HTML / "chapters" / "explorer.html")
    if "quick run" in page.inner_text("article") or page.locator("select[name=Primes] option").count() < 3:
        pytest.skip("needs the published book, and this build has other runs")
    page.select_option("select[name=Primes]", "varied")
    page.select_option("select[name=Pattern]", "ABB")
    scores = asrlib.run_priming("openai-community/gpt2", cycles=128, prime_design="varied")
    assert f"overall: {consistency_effect(scores)} bits" in page.inner_text(".asr-explorer")
    gains = page.locator(".asr-explorer table").last.locator("td:last-child").all_inner_texts()
    expected = scores.query("cycle == 0 and prime == 'ABB'")["log2_ratio"].tolist()
    assert [float(gain.replace("−", "-")) for gain in gains] == pytest.approx(expected, abs=0.011)
    page.select_option("select[name=Setting]", "seen/seen")
    assert "No tokens can be shown" in page.inner_text(".asr-explorer")


def go_away_and_back(page):
    page.goto((HTML / "book" / "glossary.html").as_uri())
    page.go_back()
    page.wait_for_function("!document.querySelector('.asr-chart:not(.asr-live)')")
    page.wait_for_timeout(300)  # the browser restores a form after the page has loaded


def test_after_back_the_explorer_still_shows_what_its_menus_say(visit):
    page = visit(HTML / "chapters" / "explorer.html")
    page.select_option("select[name=Model]", "BERT-large")
    chosen = page.inner_text(".asr-explorer [aria-live]")
    go_away_and_back(page)
    assert page.input_value("select[name=Model]") == "BERT-large"
    assert page.inner_text(".asr-explorer [aria-live]") == chosen
    page.emulate_media(media="print")
    assert page.get_by_text("BERT-large in random/random").is_visible()


def test_after_back_a_chart_shows_the_part_that_its_menu_names(visit):
    page = visit(HTML / "chapters" / "results-gpt2.html")
    chart = page.locator(".asr-chart").first
    chart.locator("select").select_option("third token")
    chart.locator("svg").get_by_text("Part of the effect: third token").wait_for()
    go_away_and_back(page)
    assert f"Part of the effect: {chart.locator('select').input_value()}" in chart.locator("svg").text_content()


def test_the_explorer_says_when_a_choice_was_not_run(visit):
    page = visit(HTML / "chapters" / "explorer.html")
    page.select_option("select[name=Setting]", "seen/same")
    page.select_option("select[name=Protocol]", "thesis")
    assert not page.locator(".asr-explorer .asr-notice").count()
    page.select_option("select[name=Model]", "BERT-large")
    assert re.search("BERT-large in seen/same, with the thesis.* was not run", page.inner_text(".asr-explorer"))


@pytest.mark.parametrize("touch", [False, True], ids=["hover", "tap"])
@pytest.mark.parametrize("name", ["mechanism", "results-gpt2"])
def test_a_point_has_a_tooltip_that_is_rounded_and_holds_no_null(visit, name, touch):
    page = visit(HTML / "chapters" / f"{name}.html", width=390 if touch else 1280, touch=touch)
    for chart in page.locator(".asr-chart:visible").all():
        point = chart.locator(".mark-symbol.role-mark > path").last
        point.evaluate("point => point.scrollIntoView({block: 'center', behavior: 'instant'})")
        point.tap(force=True) if touch else point.hover(force=True)
        text = page.locator("#vg-tooltip-element.visible").inner_text()
        assert re.search(r"\d\.\d\d", text)
        assert not re.search(r"null|NaN|\.\d{5}", text)


def test_on_a_phone_each_panel_has_an_axis_and_row_names_stay(visit):
    page = visit(HTML / "chapters" / "models.html", width=390)
    assert page.locator(".asr-chart .role-axis-title", has_text="consistency effect (bits)").count() == 2
    page = visit(HTML / "chapters" / "npi-licensing.html", width=390)
    frame = page.locator("#npi-licensing-table-b .asr-scroll")
    name = frame.locator("th.asr-fixed.row_heading").first
    before = name.bounding_box()["x"]
    assert frame.evaluate("frame => { frame.scrollLeft = 500; return frame.scrollLeft }") > 50
    assert name.bounding_box()["x"] == pytest.approx(before, abs=1)


def test_a_notebook_is_saved_as_a_file(visit):
    page = visit(HTML / "chapters" / "variety.html")
    with page.expect_download() as download:
        page.locator("a.btn-download-source-button").dispatch_event("click")
    assert download.value.suggested_filename == "variety.ipynb"
    assert json.loads(download.value.path().read_bytes())["cells"][0]["source"][0].startswith("# Does variety help?")


def test_code_is_out_of_the_way_until_it_is_asked_for(visit):
    page = visit(HTML / "chapters" / "variety.html")
    assert not page.locator(".cell details:visible").count()
    page.click(".asr-code-switch")
    assert "side_cycles = 32" in page.inner_text("article")


def test_a_mention_leads_to_its_figure_even_inside_a_tab(visit):
    page = visit(HTML / "book" / "thesis-index.html")
    links = page.locator("article table a").all_inner_texts()
    assert {*(f"Table 5.{n}" for n in range(1, 19)), *(f"Figure 5.{n}" for n in range(1, 20))} <= set(links)
    page.get_by_role("link", name="Table 5.16").click()
    page.locator("#table-5-16").wait_for()
    assert visit(HTML / "chapters" / "controls.html").locator("figcaption a[href$='#figure-5-1']").count()


def test_a_chapter_links_to_its_runs_which_are_named_in_words(visit):
    page = visit(HTML / "chapters" / "npi-illusion.html")
    page.click(".asr-runs a")
    runs = page.locator("#runs-of-npi-illusion[open]").inner_text()
    assert "google-bert/bert-large-uncased" in runs
    assert "our NPI items" in runs
    assert not re.search("[0-9a-f]{16}", runs)


def test_search_finds_a_table_by_its_number_and_shows_no_code(browser):
    """Over HTTP, because a page in a folder may not read the others for its excerpts."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=HTML)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        page = browser.new_page()

        def results(query):
            page.goto(f"http://127.0.0.1:{server.server_port}/search.html?q={query}")
            page.get_by_text("Search finished").wait_for()
            page.wait_for_load_state("networkidle")
            return page.locator("ul.search")

        assert results("Table 5.13").locator("a").first.get_attribute("href").endswith("gpt2.html#table-5-13")
        excerpts = results("seed").inner_text()
        assert "seed" in excerpts
        assert not re.search(r"seed = |import asrlib|Show code", excerpts)
        page.close()
        server.shutdown()
