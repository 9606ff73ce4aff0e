"""Pages over HTTP, whose forms are sent back as a browser without scripts would send them."""

import html
import re
from html.parser import HTMLParser


class Screen(HTMLParser):
    """A page that has been loaded. It stays as it is while the files change, as one in a browser does."""

    def __init__(self, client, answer):
        super().__init__()
        self.client, self.answer, self.forms, self._into = client, answer, [], None
        self.feed(answer.text)
        main = re.search(r"(?s)<main.*</main>", answer.text)[0]
        self.text = " ".join(html.unescape(re.sub(r"<[^>]*>", "", main)).split())

    @classmethod
    def at(cls, client, path="/", **fields):
        return cls(client, client.get(path, params=fields))

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "form":
            self.forms.append({"action": given["action"], "fields": [], "buttons": []})
        elif tag == "input" and "name" in given:
            if given.get("type") not in ("checkbox", "radio") or "checked" in given:
                self.forms[-1]["fields"].append([given["name"], given.get("value") or ""])
        elif tag in ("textarea", "select"):
            self.forms[-1]["fields"].append([given["name"], None])
            self._into = self.forms[-1]["fields"][-1] if tag == "textarea" else None
        elif tag == "option" and ("selected" in given or self.forms[-1]["fields"][-1][1] is None):
            self.forms[-1]["fields"][-1][1] = given["value"] or ""
        elif tag == "button" and "name" in given:
            self._into = [given, None]
            self.forms[-1]["buttons"].append(self._into)

    def handle_data(self, data):
        if self._into:
            self._into[1] = data.removeprefix("\n") if self._into[1] is None else self._into[1] + data

    def handle_endtag(self, tag):
        if tag in ("textarea", "button"):
            self._into = None

    def _buttons(self):
        for form in self.forms:
            for given, text in form["buttons"]:
                yield re.sub(r" \w$", "", " ".join(text.split())), given, form

    @property
    def buttons(self):
        """The labels of the buttons, without their keys."""
        return [label for label, _, _ in self._buttons()]

    def fields(self, button):
        """What the form with this button holds."""
        form = next(form for label, _, form in self._buttons() if label == button)
        fields = {}
        for name, value in form["fields"]:
            fields.setdefault(name, []).append(value)
        return {name: values[0] if len(values) == 1 else values for name, values in fields.items()}

    def press(self, button, **typed):
        """The page that the first button with this label leads to."""
        assert button in self.buttons, self.text
        given, form = next((given, form) for label, given, form in self._buttons() if label == button)
        return self._sent(
            "POST", given.get("formaction", form["action"]), self.fields(button) | typed | {"do": given["value"]}
        )

    def follow(self, words):
        """The page that the first link with these words leads to."""
        address = re.search(rf'href="([^"]*)"[^>]*>\s*(?:<span[^>]*>)?{re.escape(words)}', self.answer.text)[1]
        return self._sent("GET", html.unescape(address), None)

    def _sent(self, method, address, fields):
        path, _, query = address.partition("?")
        return Screen(self.client, self.client.request(method, path, params=query, data=fields))
