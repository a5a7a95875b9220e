"""A presenter and three phones, and a real nginx that is set up as docs/hosting.md says."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from urllib.parse import urlsplit

import pytest
import segno
from playwright.sync_api import expect

from cfviz.paths import APP_ROOT
from cfviz.storage.rooms import Rooms
from tests.support import CHROMIUM, QUIET, free_port, serving, settle

NAME = "cfviz.example.edu"
NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
ITEMS = ["Up", "Heat", "M*A*S*H", "Jaws", "Babe"]
RATINGS = {"Sam": [5, 1, 4], "Sam (2)": [5, 1, 4, 5], "<i>*Zoë*</i>": [4, 5, 3, 4]}


def open_room(page):
    page.get_by_role("radio", name="My own list").click()
    page.wait_for_url("**items=typed*")
    settle(page)
    expect(page.get_by_label("Items, one to a line")).to_have_value("")
    page.get_by_label("Items, one to a line").fill("\n".join(ITEMS))
    page.get_by_role("button", name="Open the room").click()
    expect(page.get_by_text("0 people")).to_be_visible()


def join(browser, address, nickname, **options):
    small = {"viewport": {"width": 320, "height": 568}, "has_touch": True}
    phone = browser.new_context(**small, **options).new_page()
    phone.goto(address)
    phone.get_by_label("Pick a nickname").fill(nickname)
    phone.get_by_role("button", name="Join").tap()
    expect(phone.get_by_text(f"You are {nickname}")).to_be_visible()
    return phone


def type_the_address(phone, address):
    """Its first line, and then its code, with a slip at first."""
    place, _, code = address.rpartition("/")
    phone.goto(place)
    for typed, answer in ((code[1:], "There is no room"), (code.upper(), "You are")):
        phone.get_by_label("The code on the screen").fill(typed)
        phone.keyboard.press("Enter")
        expect(phone.get_by_text(answer)).to_be_visible()


def choice(phone, item, rating):
    return phone.get_by_role("group", name=item).get_by_role("radio", name=str(rating))


def manage(page, role, name):
    control = page.get_by_text(name) if role == "switch" else page.get_by_role(role, name=name)
    page.get_by_role("button", name="Manage").click()
    control.click()
    settle(page)
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="New room")).to_be_hidden()
    settle(page)


def test_a_presenter_and_three_phones(browser, server, visit):
    page = visit("room")
    open_room(page)
    expect(page.get_by_text("Phones can't reach this computer yet.")).to_be_visible()
    expect(page.get_by_text("cfviz --host 0.0.0.0 --port")).to_be_visible()
    expect(page.get_by_alt_text("QR code")).to_have_count(0)
    address = server.url + page.get_by_text("Try it in a new tab").get_attribute("href")
    assert "data=" not in page.url

    phones = [join(browser, address, name.removesuffix(" (2)")) for name in RATINGS]
    type_the_address(phones[0], address)
    sam, other_sam, zoe = phones
    expect(choice(sam, "Up", "Haven't seen it")).to_be_checked()
    for phone, ratings in zip(phones, RATINGS.values(), strict=True):
        for item, rating in zip(ITEMS, ratings, strict=False):
            choice(phone, item, rating).tap()
        expect(phone.get_by_text("✓ Saved")).to_have_count(len(ratings))
        assert phone.evaluate("document.documentElement.scrollWidth") == 320
    expect(page.get_by_text("3 people · 11 ratings")).to_be_visible()
    expect(page.get_by_text("Most alike: Sam and Sam (2)")).to_be_visible()
    expect(page.get_by_text("Most divisive: Heat")).to_be_visible()
    expect(page.locator(".xtick")).to_have_text(list(RATINGS))
    zoe.context.set_offline(True)
    choice(zoe, "Up", 3).tap()
    expect(zoe.get_by_text("Not saved yet")).to_be_visible()
    zoe.context.set_offline(False)
    expect(zoe.get_by_text("✓ Saved")).to_have_count(4)
    sam.get_by_role("button", name="Show my suggestions").tap()
    expect(sam.locator("#advice")).to_contain_text(re.compile(r"Jaws.*Sam \(2\) rates most", re.S))

    # Another page begins with these ratings, and then holds still.
    page.get_by_role("link", name="Similarity").click()
    expect(page.get_by_text("3 users × 5 items")).to_be_visible()
    settle(page)
    before = page.url
    choice(sam, "Jaws", 2).tap()
    expect(page.get_by_role("button", name="Take 1 new rating")).to_be_visible()
    assert page.url == before
    pair = [page.get_by_role("combobox", name=n, exact=True) for n in ("User", "Other user")]
    explained = [box.input_value() for box in pair]
    page.get_by_role("button", name="Take 1 new rating").click()
    expect(page).to_have_url(re.compile("[?&]a=.*&b="))
    assert [box.input_value() for box in pair] == explained
    page.get_by_role("link", name="Room").click()

    page.get_by_role("tab", name="Guess, then reveal").click()
    page.get_by_role("button", name="Hold it back").click()
    page.get_by_role("button", name="Show the guesses").click()
    for phone, rating in zip(phones, (5, 4, 2), strict=True):
        choice(phone, "Babe", rating).tap()
    expect(page.get_by_text("3 of 3")).to_be_visible()
    expect(page.get_by_text("Their rating")).to_have_count(0)
    page.get_by_role("button", name="Reveal").click()
    expect(page.get_by_text("off on average, over 3 ratings")).to_be_visible()

    manage(page, "switch", "Hide names")
    expect(page.locator(".xtick")).to_have_text(["Person 1", "Person 2", "Person 3"])
    manage(page, "button", "Close the room")
    other_sam.reload()
    expect(other_sam.get_by_text("and Person 2 on the screen")).to_be_visible()
    expect(other_sam.get_by_text("What the models guessed you would give Babe")).to_be_visible()
    expect(choice(other_sam, "Up", 1)).to_be_disabled()
    page.get_by_role("button", name="Manage").click()
    page.get_by_role("button", name="Delete the room").click()
    page.get_by_role("button", name="Delete for good").click()
    expect(zoe.get_by_text("This room was deleted.")).to_be_visible()
    for phone in phones:
        phone.context.close()


@contextmanager
def nginx(folder, port, app_port):
    """The manual's configuration, with its ports and its folder changed, on loopback."""
    block = re.search(r"```nginx\n(.*?)```", (APP_ROOT / "docs/hosting.md").read_text(), re.S)[1]
    for old, new in {"443": f"127.0.0.1:{port}", "8501": app_port, "/etc/cfviz": folder}.items():
        block = block.replace(old, str(new))
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    scratch = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    (folder / "passwords").write_text("teacher:{PLAIN}chalk\n")
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid pid; error_log stderr; events {}"
        f"http {{ access_log off; {scratch} {block} }}"
    )
    signing = f"req -x509 -newkey rsa:2048 -nodes -subj /CN={NAME} -keyout key.pem"
    command = ["openssl", *signing.split(), "-out", "certificate.pem"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    with subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf"]) as proxy:
        try:
            while proxy.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.05)
            yield
        finally:
            proxy.kill()


def test_behind_the_proxy_a_tap_outlasts_a_reload_and_a_restart(browser, tmp_path):
    if NGINX is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("nginx is not on PATH.")
    port, app_port, folder = free_port(), free_port(), tmp_path / "saved"
    command = sys.executable, "-m", "cfviz", "--allow-host", NAME
    flags = [*QUIET, "--no-proxy-server", f"--host-resolver-rules=MAP {NAME} 127.0.0.1"]
    with ExitStack() as stack:
        stack.enter_context(nginx(tmp_path, port, app_port))
        server = stack.enter_context(serving(folder, app_port, command))
        named = browser.browser_type.launch(executable_path=CHROMIUM, args=flags)
        stack.callback(named.close)
        login = {"username": "teacher", "password": "chalk"}
        page = named.new_context(ignore_https_errors=True, http_credentials=login).new_page()
        page.set_default_timeout(90_000)
        page.goto(f"https://{NAME}:{port}/room")
        open_room(page)
        address = page.locator(".invitation a").get_attribute("href")
        assert re.fullmatch(rf"https://{NAME}:{port}/join/\w{{5}}-\w{{5}}", address)
        code = segno.make_qr(address, error="m").svg_data_uri(
            light="white", border=3, omitsize=True
        )
        expect(page.get_by_alt_text("QR code")).to_have_attribute("src", code)

        phone = join(named, address, "Ana", ignore_https_errors=True)
        assert phone.evaluate("fetch('/data', {credentials: 'omit'}).then(r => r.status)") == 401
        choice(phone, "Up", 5).tap()
        expect(page.get_by_text("1 person · 1 rating")).to_be_visible()
        page.close()
        server.kill()
        server.wait()
        choice(phone, "Heat", 2).tap()
        expect(phone.get_by_text("Not saved yet")).to_be_visible()
        phone.goto("about:blank")
        stack.enter_context(serving(folder, app_port, command))
        phone.goto(address)
        expect(phone.get_by_text("2 of 5 rated and saved")).to_be_visible()
        (ana,) = Rooms(folder).people(urlsplit(address).path[-11:].replace("-", ""))
        assert ana.ratings == {0: 5, 1: 2}
