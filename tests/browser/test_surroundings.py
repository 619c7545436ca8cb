"""The secret, and a proxy."""

import http.client
import http.server
import threading

from browsing import await_turn, press
from playwright.sync_api import expect

PREFIX = "/proxy/8754"


def test_a_browser_without_the_secret_is_told_how_to_get_in_and_one_with_it_keeps_it(browser, server):
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(server.address)
        expect(page.get_by_role("main")).to_contain_text("Open the whole address")
        expect(page.get_by_role("button", name="How to play")).to_be_disabled()
        server.admit(page)
        assert (page.url, context.cookies()) == (server.address, [])
        page.goto(f"{server.address}?token=wrong#/review")
        expect(page.get_by_role("heading", name="Review a game")).to_be_visible()


def test_the_page_works_under_a_proxys_path_and_name(browser, server):
    strays = []

    class Proxy(http.server.BaseHTTPRequestHandler):
        def relay(self):
            strays.extend([self.path] * (not self.path.startswith(PREFIX)))
            connection = http.client.HTTPConnection("127.0.0.1", int(server.port))
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            connection.request(
                self.command, self.path.removeprefix(PREFIX), body, {**self.headers, "Host": "hub.example"}
            )
            answer = connection.getresponse()
            self.send_response_only(answer.status)
            for header in answer.getheaders():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(answer.read())
            connection.close()

        do_GET = do_POST = relay

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy, browser.new_context() as context:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        page = context.new_page()
        page.goto(f"http://127.0.0.1:{proxy.server_port}{PREFIX}/?token={server.secret}")
        page.get_by_label("You move").select_option("Second")
        press(page, "Deal")
        await_turn(page, 0)
        page.reload()
        await_turn(page, 0)
        proxy.shutdown()
    assert strays == []
