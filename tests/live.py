"""Works a live page in Chromium as a reader would."""

from contextlib import contextmanager

from browser import offline_page

IS_IDLE = "() => !/^(Starting|Running)/.test(document.querySelector('.status')?.textContent ?? 'Starting')"


def cells(*sources):
    """A script of these cells. One that starts with `#` is prose."""
    spelt = (f"// %% [markdown]\n// {one}\n" if one.startswith("#") else f"// %%\n{one}\n" for one in sources)
    return "\n".join(spelt)


def export(lectern, script, *options, name="lesson.rhai", to="lesson.html"):
    (lectern.folder / name).parent.mkdir(exist_ok=True)
    (lectern.folder / name).write_text(script, encoding="utf-8")
    result = lectern.command("export", name, "--live", "-o", to, *options)
    assert result.returncode == 0, result.stderr
    return lectern.folder / to


class Reader:
    """Cells are counted among the code cells, from 0."""

    def __init__(self, page):
        self.page = page

    def visit(self, place):
        self.page.goto(place if isinstance(place, str) else place.as_uri())
        self.wait()
        return self

    def wait(self):
        self.page.wait_for_function(IS_IDLE)
        return self.page.text_content(".status")

    def cell(self, number):
        return self.page.locator(".cell:not(.words)").nth(number)

    def write(self, number, code):
        self.cell(number).locator(".cm-content").focus()
        self.page.keyboard.press("Control+a")
        self.page.keyboard.insert_text(code)

    def start(self, number, code):
        self.write(number, code)
        self.page.keyboard.press("Shift+Enter")

    def run(self, number, code):
        self.start(number, code)
        self.wait()
        return self.results[number]

    def each(self, expression):
        return self.page.locator(".cell:not(.words)").evaluate_all(f"(cells) => cells.map((cell) => {expression})")

    @property
    def results(self):
        return self.each("cell.querySelector('.results').textContent.trim()")

    @property
    def states(self):
        return self.each("cell.dataset.state")

    @property
    def code(self):
        return self.each("[...cell.querySelectorAll('.cm-line')].map((line) => line.textContent).join('\\n')")

    def press(self, label, cell=None):
        if cell is not None:
            self.cell(cell).focus()
        (self.page if cell is None else self.cell(cell)).get_by_role("button", name=label).click()

    def choose(self, menu, label):
        self.page.locator(".menu summary", has_text=menu).click()
        self.page.locator(".menu").get_by_role("button", name=label).click()

    def download(self, label, to):
        with self.page.expect_download() as download:
            self.choose("Download", label)
        download.value.save_as(to)
        return to

    def give(self, label, file):
        with self.page.expect_file_chooser() as chooser:
            self.choose("File", label)
        chooser.value.set_files(file)
        self.page.locator(".notices p", has_text=file.name).wait_for()
        self.wait()

    @property
    def notices(self):
        return self.page.inner_text(".notices")


@contextmanager
def reading(browser, **settings):
    """Fails if the page asks the network for anything, or a script of its own fails."""
    with offline_page(browser, **settings) as page:
        page.set_default_timeout(60_000)
        yield Reader(page)
        assert (page.blocked, page.errors) == ([], [])
