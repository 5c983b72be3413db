"""Headless Chromium that can reach only this machine."""

import shutil
from contextlib import contextmanager
from urllib.parse import urlparse

from playwright.sync_api import sync_playwright

FLAGS = ["--disable-background-networking", "--disable-component-update", "--enable-unsafe-swiftshader"]


@contextmanager
def chromium():
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    with sync_playwright() as playwright:
        # With none on the PATH, Playwright uses its own or says how to install it.
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


def is_remote(url):
    return urlparse(url).hostname not in (None, "127.0.0.1")


@contextmanager
def offline_page(browser):
    """A page whose `blocked` lists what it asked the network for, and whose `errors` lists its scripts' failures."""
    with browser.new_context(viewport={"width": 1300, "height": 1000}) as context:
        page = context.new_page()
        page.blocked, page.errors = [], []

        def block(route):
            page.blocked.append(route.request.url)
            route.abort()

        context.route(is_remote, block)
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        yield page
