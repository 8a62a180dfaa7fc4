import shutil

import numpy as np
import pandas as pd
import pytest

import conjunct as cj

HOSTILE = ["<script>alert(1)</script>", "<b>&amp;", "$x^$", "日本\x07", "{{ 7*7 }}", ""]


@pytest.fixture(scope="module")
def hostile_audit():
    frame = pd.MultiIndex.from_product([HOSTILE, HOSTILE], names=["<i>a", "b"]).to_frame(
        index=False
    )
    frame["y"] = np.random.default_rng(0).standard_normal(36)
    is_test = np.arange(36) % 5 > 2
    return cj.audit(cj.Task.from_frame(frame, components=["<i>a", "b"], target="y", split=is_test))


def test_the_page_works_in_a_browser_and_users_text_stays_text(hostile_audit, tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or pytest.skip("there is no chromium on PATH")
    cj.write_report(hostile_audit, tmp_path / "audit.html")
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium).new_page(
            viewport={"width": 700, "height": 900}
        )
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((tmp_path / "audit.html").as_uri())
        assert [url for url in requests if not url.startswith("data:")] == [page.url]
        assert page.inner_text("#verdict") == hostile_audit.verdict
        assert page.locator("script, b, i").count() == 0
        assert HOSTILE[0] in page.inner_text("body")
        assert (
            page.eval_on_selector_all("img", "all => all.map(i => i.naturalWidth > 0)")
            == [True] * 4
        )
        assert page.evaluate("document.documentElement.scrollWidth") <= 700


def test_the_grid_shows_each_combination_on_its_side():
    image = cj.plot(cj.audit(cj.tasks.load("addition-extrapolation")), "split").axes[0].images[0]
    expected = np.full((9, 9), 2)
    expected[4] = expected[:, 4] = 1
    assert (image.get_array() == expected).all()


def test_the_scatter_holds_the_forecast(hostile_audit):
    points = cj.plot(hostile_audit, "forecast").axes[0].lines[0].get_xydata()
    assert (
        pytest.approx(np.array([hostile_audit.task.test.y, hostile_audit.forecast.outputs[:, 0]]))
        == points.T
    )


@pytest.mark.parametrize(
    ("components", "target", "figures"),
    [(["verb"], "target", 3), (["verb", "theme"], "target", 4), (["verb", "theme"], None, 1)],
)
def test_a_page_has_the_figures_that_its_task_allows(tmp_path, components, target, figures):
    task = cj.tasks.load("instruments-2")
    task = cj.Task.from_frame(
        task.train.frame, components=components, target=target, test=task.test.frame
    )
    cj.write_report(cj.audit(task), tmp_path / "audit.html")
    assert (tmp_path / "audit.html").read_text().count("<figure") == figures
